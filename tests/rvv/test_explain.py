import pytest
from lanescope.isa.rvv.explain import explain
from lanescope.isa.rvv.prototypes import all_prototypes, family_of


def row(text, label):
    return next(line.split()[1:] for line in text.splitlines() if line.split()[:1] == [label])


def test_meaning_signature_and_example():
    text = explain("vslideup")
    assert "Move lane i of vs2 to lane i + rs1" in text
    assert "vint32m1_t vslideup_vx_i32m1(vint32m1_t vd, vint32m1_t vs2, size_t rs1, size_t vl)" in text
    assert "rs1=2, vl=6" in text
    assert row(text, "result") == row(text, "vd")[:2] + row(text, "vs2")[:4] + ["?", "?"]


def test_undisturbed_lanes_are_shown():
    text = explain("vadd_vx_i32m1_tu")
    assert row(text, "result") == [str(int(lane) + 2) for lane in row(text, "vs2")[:6]] + row(text, "vd")[6:]


@pytest.mark.parametrize("spelling", ["vadd.vx", "vadd.vi", "VADD.VX", "vadd_vx", "__riscv_vadd_vx_i32m1"])
def test_spellings(spelling):
    assert explain(spelling) == explain("vadd_vx_i32m1")


def test_every_form_has_an_example():
    last_of_each = {(family_of(each.name), each.form.name, each.instruction): each.name for each in all_prototypes()}
    for name in last_of_each.values():
        assert f"\n  {name}(" in explain(name)


def test_an_unknown_name_gets_advice():
    with pytest.raises(LookupError, match="did you mean vcompress"):
        explain("vcompres")
