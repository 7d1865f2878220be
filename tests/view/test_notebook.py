"""What Jupyter is given, shown in a browser."""

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from lanescope.tools.targets import Request, open_target
from view_kernels import overrun

LEVELS = ["none", "events", "values"]
RAISES = """
from lanescope.emulator import Machine
from lanescope.isa import rvv
Machine("rvv").run(lambda: 1 // rvv.vsetvl_e8m1(0))
"""


@pytest.fixture
def cell(open_file, tmp_path):
    def cell(html):
        (tmp_path / "cell.html").write_text(f'<!doctype html><meta charset="utf-8">{html}', "utf-8")
        return open_file(tmp_path / "cell.html", ready="div")

    return cell


@pytest.mark.parametrize("level", LEVELS)
def test_a_run_draws_itself(cell, level):
    run = Machine("rvv", record=level, strict=False).run(overrun, 10, np.arange(10, dtype=np.int32))
    page = cell(run._repr_html_())
    assert "error[out-of-bounds]" in page.text("body")
    if level == "none":
        assert 'record="values"' in page.text("body")
        return
    frame = page.tab.frame_locator("iframe")
    frame.locator("#listing .entry", has_text="vadd").last.click()
    frame.locator('body[data-position="5"]').wait_for()
    lanes = frame.locator("#lanes .written .cell").all_text_contents()
    assert lanes == (["8", "10", "12", "14"] if level == "values" else [])


@pytest.mark.parametrize("level", LEVELS)
def test_vectors_and_tensors_draw_themselves(cell, level):
    def tensor():
        local = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 0, 8)
        asc.Duplicate(local, 5, 6)
        return local._repr_html_()

    vector = Machine("rvv", record=level).run(lambda: rvv.vid_v_u32m1(3)._repr_html_())
    local = Machine("ascend910b", record=level).run(tensor)
    assert cell(vector.result + local.result).each(".cell") == [*"012?", *"555555??"]
    assert vector.findings == local.findings == []


def test_a_result_stays_text(cell):
    text = '</pre></iframe><script>document.write("<img>")</script>'
    page = cell(Machine("rvv").run(lambda: text)._repr_html_())
    assert page.text("pre") == f"result: {text}"


def test_a_run_that_raised_does_not_pass_for_a_clean_one(cell, tmp_path):
    (tmp_path / "raises.py").write_text(RAISES)
    request = Request(str(tmp_path / "raises.py"), words=[], machine={}, record="values", out=[], save=None, quiet=True)
    page = cell(open_target(request).runs[0]._repr_html_())
    assert "stopped by an exception" in page.text("p")
    assert "ZeroDivisionError" in page.tab.frame_locator("iframe").locator(".alert.error").inner_text()
