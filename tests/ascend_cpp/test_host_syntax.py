"""The rewrite of `<<<>>>`."""

import pytest
from lanescope.isa.compiled.ascend.launch_syntax import rewrite_launches


@pytest.mark.parametrize(
    ("before", "kernel", "configuration", "arguments"),
    [
        ("", "k", "1", ""),
        ("x = 1; ", "ops::k<half, 8>", "n, nullptr, s", "a, f(b, c), {1, 2}"),
        ("{ ", "::ops::k", "n", "a"),
        ("if (a < b) ", "k<A<B<int>>>", "n", "a"),
        ("if (a) ", "(*table[i])", "n", "a"),
        ("if (a) ", "::k", "n", "a"),
        ("else ", "k<(N > 2), 1 << 3>", "n >> 1, 0, s", "a"),
        ("case 1: ", "Ops<T>::template k<2>", "size<A<B<int>>>(), 0, s", "a"),
        ("return ", "self->kernels[2]", "a < b ? a : b", "\")\", ')'"),
        ("#define GO(n) ", "k_##n", "n", "a"),
        ("#define GO ", "k", "1'000", "a"),
        ("", "NAME(add)", "n", "a"),
    ],
)
def test_launch_becomes_a_call(before, kernel, configuration, arguments):
    rewritten = rewrite_launches(f"{before}{kernel}<<<{configuration}>>>({arguments});")
    expected = f"{before}(::lanescope::Launch({configuration}), {kernel}({arguments}));"
    assert "".join(rewritten.split()) == "".join(expected.split())


@pytest.mark.parametrize(
    "text",
    [
        "// k<<<1>>>(a);",
        "// goes on \\\n k<<<1>>>(a);",
        "/* k<<<1>>>(a); */",
        'puts("\\" k<<<1>>>(a)");',
        'puts(R"x(")\n k<<<1>>>(a) )x");',
        "vector<vector<vector<int>>>(3);",
        "friend ostream& operator<<<A<B<T>>>(ostream&);",
        "k<<<1>>(a);",
        "k<<<1>>>;",
        "k<<<1>>>(a;",
        "<<<1>>>(a);",
    ],
)
def test_anything_else_stays(text):
    assert rewrite_launches(text) == text


@pytest.mark.parametrize("ending", ["\n", "\r\n", " \\\n"])
def test_every_line_stays_where_it_was(ending):
    lines = ["k<1, /* one */", "  2>", "<<<n,", "0>>>(first,", "second);", "after();"]
    rewritten = rewrite_launches(ending.join(lines)).split(ending)
    assert len(rewritten) == len(lines)
    assert rewritten[3:] == ["0), k<1, 2>(first,", "second));", "after();"]
