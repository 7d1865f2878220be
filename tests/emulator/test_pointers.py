import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine, Pointer, UsageError, pointer


def run(kernel, *args):
    return Machine("rvv").run(kernel, *args).result


def finding_of(kernel, *args):
    with pytest.raises(KernelError) as caught:
        run(kernel, *args)
    assert caught.value.run.result is None
    return caught.value.run.findings[-1]


def test_arithmetic_and_comparison_are_those_of_c():
    p = pointer(np.arange(10, dtype=np.int32))
    q = p + 7
    assert (q[0], q[-2], (q - 3)[0], (np.int64(2) + p)[0]) == (7, 5, 4, 2)
    assert (q - p, p - q) == (7, -7)
    assert p < q <= p + 7 and q > p and q != p and p != None  # noqa: E711
    assert len({p, q - 7, q}) == 2


def test_stores_reach_the_array_and_wrap_as_in_c():
    def store(p):
        p[0], p[1] = 257, -1

    x = np.zeros(2, np.uint8)
    run(store, x)
    assert x.tolist() == [1, 255]


def test_a_cast_keeps_the_address():
    p = pointer(np.array([0x11223344, 0x55667788], np.uint32))
    assert (p + 1).cast(np.uint8)[0] == 0x88
    assert (p.cast(np.uint16) + 1)[0] == 0x1122


def test_integers_load_as_python_integers_and_floats_as_numpy_scalars():
    assert type(pointer(np.ones(1, np.uint8))[0]) is int
    assert type(pointer(np.ones(1, np.float16))[0]) is np.float16


def test_a_struct_is_a_structured_array():
    params = np.array([(1.5, 3)], [("scale", np.float32), ("count", np.int32)])
    assert run(lambda p: p[0]["scale"] * p[0]["count"], params) == 4.5


@pytest.mark.parametrize(("index", "distance"), [(4, "1 element past the end"), (-2, "2 elements before the start")])
def test_bounds_are_those_of_the_view(index, distance):
    finding = finding_of(lambda part: part[index], np.arange(10, dtype=np.int16)[3:7])
    assert finding.code == "out-of-bounds"
    assert f"{distance} of `part` (4 x int16)" in finding.message


def test_views_of_one_array_alias():
    x = np.arange(10)
    assert run(lambda a, b: (b - a, a + 4 == b), x[1:], x[5:]) == (4, True)
    assert finding_of(lambda a, b: b - a, x, x.copy()).code == "bad-argument"


def test_slack_may_be_read_but_not_written():
    p = pointer(np.ones(2, np.float32), slack=4)
    assert np.isnan(run(lambda p: p[2], p))
    assert finding_of(lambda p: p[3], p).code == "out-of-bounds"
    assert finding_of(lambda p: p.__setitem__(2, 0), p).code == "out-of-bounds"


def test_writing_a_read_only_array_is_a_finding():
    assert "read-only" in finding_of(lambda p: p.__setitem__(0, 1), np.frombuffer(b"abcd", np.uint8)).message


@pytest.mark.parametrize(
    "misuse",
    [lambda p: p + 0.5, lambda p: p[1:], list, lambda p: p.cast("no type"), lambda p: p.__setitem__(0, "1")],
)
def test_what_c_would_not_compile_is_a_bad_argument(misuse):
    assert finding_of(lambda p: misuse(p), np.zeros(4)).code == "bad-argument"


@pytest.mark.parametrize(
    ("array", "complaint"),
    [
        (np.zeros((4, 4))[:, 1], "not contiguous"),
        (np.zeros(4, ">f4"), "big-endian"),
        (np.array([None]), "no layout"),
        (np.ma.zeros(3), "masked"),
    ],
)
def test_arrays_that_c_could_not_be_handed_are_refused_by_name(array, complaint):
    with pytest.raises(ValueError, match=f"`data`.*{complaint}"):
        run(lambda data: None, array)


def test_a_fault_outside_a_run_names_the_line():
    with pytest.raises(UsageError, match=r"(?s)out-of-bounds.*test_pointers\.py:\d+"):
        pointer(np.zeros(1))[1]


def test_a_list_is_a_pointer_table():
    a, b = np.arange(3), np.arange(10, 14)

    def kernel(table, b):
        stepped = (table.cast(np.uint8) + 8).cast(Pointer)
        return table[0][2], stepped[0][0], table[1] == b + 1, table[2], table[3][0][1]

    assert run(kernel, [a, pointer(b) + 1, None, [b]], b) == (2, 11, True, None, 11)


def test_a_table_and_its_entries_have_bounds():
    table = [np.zeros(2), np.zeros(3)]
    assert "`rows` (2 x pointer)" in finding_of(lambda rows: rows[2], table).message
    assert "`rows[1]` (3 x float64)" in finding_of(lambda rows: rows[1][3], table).message
    assert "middle" in finding_of(lambda rows: (rows.cast(np.uint8) + 4).cast(Pointer)[0], table).message


def test_addresses_are_aligned_and_the_same_in_every_run():
    def addresses(table):
        return [table.cast(np.uint64)[i] for i in range(3)]

    def table():
        x = np.zeros(9, np.uint8)
        return [x, x[5:], None]

    first, later, null = run(addresses, table())
    assert (first % 4096, later - first, null) == (0, 5, 0)
    assert run(addresses, table()) == [first, later, null]


def test_other_arguments_pass_through():
    assert run(lambda *args: args, [1, 2], None, "word", []) == ([1, 2], None, "word", [])


def test_structs_are_reached_in_place_field_by_field():
    rows = np.zeros(2, [("count", np.uint8), ("grid", np.int16, (2, 3)), ("inner", [("x", np.float32)])])

    def kernel(p):
        p["count"] = 300
        p[1]["grid"][1][2] = p[0]["count"] + 256
        p[1]["inner"]["x"] = 1.5
        first = p[0].copy()
        p[0], p[1] = p[1], first

    Machine("rvv").run(kernel, rows)
    assert rows["count"].tolist() == [0, 44]
    assert rows["grid"][0].tolist() == [[0, 0, 0], [0, 0, 300]]
    assert rows["inner"]["x"].tolist() == [1.5, 0]
