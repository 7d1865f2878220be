import shutil
from pathlib import Path

import pytest
from lanescope.tools import write_page

# So that the browser itself calls nowhere.
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--no-first-run",
]


@pytest.fixture(scope="package")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        own = playwright.chromium.executable_path
        program = shutil.which("chromium") or shutil.which("chromium-browser") or (Path(own).exists() and own)
        if not program:
            pytest.skip("there is no Chromium: install it, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


class Page:
    """A page in the browser, read as a person would read it."""

    def __init__(self, tab):
        self.tab = tab

    @property
    def position(self):
        return int(self.tab.get_attribute("body", "data-position"))

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def scrub(self, place):
        self.tab.fill("#scrubber", str(place))

    def text(self, selector):
        return " ".join(self.tab.inner_text(selector).split())

    def each(self, selector, expression="e.textContent"):
        return self.tab.eval_on_selector_all(selector, f"all => all.map(e => {expression})")

    def lanes(self, role, expression="e.textContent", written=False):
        kind = ".written" if written else ":not(.written)"
        return self.each(f'#lanes {kind}[data-role="{role}"] .cell', expression)

    def result(self, role="vd", expression="e.textContent"):
        return self.lanes(role, expression, written=True)

    def array(self, name):
        """The elements in view, by index."""
        return dict(self.each(f'.values[data-name="{name}"] .cell', "[+e.dataset.index, e.textContent]"))

    def arrows(self):
        """For each arrow, the texts of the cells that it is seen to leave and to reach."""
        return self.tab.evaluate("""() => [...document.querySelectorAll(".arrows path:not(.from-afar)")].map((path) => {
            const frame = path.ownerSVGElement.getBoundingClientRect();
            const at = (length, down) => {
              const { x, y } = path.getPointAtLength(length);
              return document.elementFromPoint(frame.x + x, frame.y + y + down).textContent;
            };
            return [at(0, -8), at(path.getTotalLength(), 16)];
        })""")


@pytest.fixture
def open_file(browser):
    """Opens a file, and afterwards checks that it logged no error and asked for nothing but itself."""
    context = browser.new_context(viewport={"width": 1920, "height": 1080}, offline=True)
    context.set_default_timeout(60_000)
    problems, opened = [], []
    context.on("weberror", lambda error: problems.append(error.error.stack))
    context.on("console", lambda message: problems.append(message.text))
    context.on("request", lambda request: request.url in opened or problems.append(request.url))

    def open_file(path, fragment="", ready="body[data-position]"):
        opened.append(path.as_uri())
        tab = context.new_page()
        tab.goto(f"{path.as_uri()}#{fragment}")
        tab.wait_for_selector(ready)
        return Page(tab)

    yield open_file
    context.close()
    assert problems == []


@pytest.fixture
def show(open_file, tmp_path):
    def show(run, fragment="", window=None):
        write_page(run, tmp_path / "a run.html", window)
        return open_file(tmp_path / "a run.html", fragment)

    return show
