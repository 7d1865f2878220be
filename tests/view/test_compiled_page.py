"""What the page shows of compiled code."""

import numpy as np
import pytest
from lanescope.isa.compiled import build
from view_kernels import record

pytest.importorskip("ziglang")

C = """#include <riscv_vector.h>
void twice(size_t n, int *x) {
    for (size_t vl; n > 0; n -= vl, x += vl) {
        vl = __riscv_vsetvl_e32m2(n);
        vint32m2_t v = __riscv_vle32_v_i32m2(x, vl);
        v = __riscv_vadd(v, v, vl); // </script>
        __riscv_vse32(x, v, vl);
    }
}
"""
ASSEMBLY = """    .globl widen
widen:
    vsetivli t0, 6, e16, m1, ta, ma
    vle16.v v3, (a0)
    li t1, 1000
    vwmul.vx v20, v3, t1
    ret
"""


def test_c_stands_beside_its_disassembly(show, tmp_path):
    (tmp_path / "twice.c").write_text(C)
    run = record(build(tmp_path / "twice.c")["twice"], 13, np.arange(13, dtype=np.int32))
    page = show(run, f"at={[event.number for event in run.trace if event.name == 'vadd.vv'][-1]}")
    assert page.text(".line.current") == "v = __riscv_vadd(v, v, vl); // </script>"
    assert "vadd.vv" in page.text(".line.current + .assembly.current")
    assert page.result() == ["16", "18", "20", "22", "24", "?", "?", "?"]
    branch = next(event for event in run.trace if event.config["assembly"].startswith("c.b"))
    page.scrub(branch.number)
    assert page.text("#instruction .title") == branch.config["assembly"]
    page.press("End")
    assert page.array("x") == {index: str(2 * index) for index in range(13)}


def test_registers_are_the_real_ones(show, tmp_path):
    (tmp_path / "widen.S").write_text(ASSEMBLY)
    page = show(record(build(tmp_path / "widen.S")["widen"], np.arange(-3, 3, dtype=np.int16)), "at=3")
    products = [str(1000 * each) for each in range(-3, 3)]
    assert page.result()[:6] == products
    assert page.each(".parts > :not(.label)") == ["v20", "v21"]
    assert page.each(".register-file > .written") == ["v20", "v21"]
    assert page.each(".register-file > .read") == ["v3"]
    assert page.text('.register[data-name="t1"]') == "t1 1000"
    assert "illustrative" not in page.text("#registers")
    page.tab.click(".register-file > :text-is('v21')")
    assert list(page.array("v21").values()) == [*products[4:], "?", "?"]
    page.press("Home")
    assert page.each('.register[data-name="t1"]') == []
