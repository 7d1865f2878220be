"""Makes the README's picture by driving the debugger on an example: python docs/screenshot.py [OUT.svg]"""

import asyncio
import re
import sys
from pathlib import Path

from lanescope.tools import Debugger
from lanescope.tools.targets import Request, open_target
from lanescope.tools.tui.app import DebuggerApp

DOCS = Path(__file__).resolve().parent
EXAMPLE = DOCS.parent / "examples" / "masked_relu.py"
SIZE = 124, 46
KEYS = ["v", "v", "v", "right", "w"]  # To the masked multiply, and why its lane 1 is what it is.
FONTS = '"DejaVu Sans Mono", Menlo, Consolas, monospace'


async def photograph() -> str:
    request = Request(str(EXAMPLE), words=[], machine={}, record="values", out=[], save=None, quiet=True)
    app = DebuggerApp(Debugger(open_target(request).runs[0]))
    async with app.run_test(size=SIZE) as pilot:
        for key in KEYS:
            await pilot.press(key)
            while app.is_busy:
                await pilot.pause()
        await pilot.pause()
        return app.export_screenshot(title="lanescope debug examples/masked_relu.py", simplify=True)


def self_contained(svg: str) -> str:
    """Rich would have the reader's browser fetch a font."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    return re.sub(r"(?m)^\s+", "", svg.replace("Fira Code, monospace", FONTS))


if __name__ == "__main__":
    out = Path(sys.argv[1]) if len(sys.argv) > 1 else DOCS / "screenshot.svg"
    out.write_text(self_contained(asyncio.run(photograph())), "utf-8")
    print(f"wrote {out}")
