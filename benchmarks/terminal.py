"""How quickly the terminal application answers a key on a run of a million instructions.

    python benchmarks/terminal.py [rvv|ascend|compiled] [INSTRUCTIONS]

An answer is the move, and drawing all panes of a 160x48 screen as far as the text that a terminal would be sent.
Times are the process's CPU time. Exits with 1 if over budget.
"""

import asyncio
import resource
import subprocess
import sys
import time
from random import Random

import numpy as np
from lanescope.tools import Debugger
from lanescope.tools.tui.app import DebuggerApp
from stepping import CASES, MOST_MEGABYTES, MOST_MILLISECONDS, timed
from textual.events import Key


async def time_keys(app):
    random, times = Random(0), {"jump": [], "s": [], "b": [], "n": [], "v": []}
    async with app.run_test(size=(160, 48)) as pilot:
        for _ in range(100):
            for name, each in times.items():
                await pilot.pause()
                started = time.process_time()
                if name == "jump":
                    app.action_command(f"goto {random.randrange(len(app.debugger.run.trace))}")
                    app.desk.tidy()
                else:
                    await app.on_event(Key(name, name))
                while app.is_busy:
                    await asyncio.sleep(0.01)
                app.screen._compositor.render_full_update().render_segments(app.console)
                each.append(1000 * (time.process_time() - started))
    return times


def measure(case, instructions):
    each_pass = (len(CASES[case](960).trace) - len(CASES[case](480).trace)) / 480
    run = CASES[case](int(instructions / each_pass) + 1)
    app, opening = timed(lambda: DebuggerApp(Debugger(run)))
    times = asyncio.run(time_keys(app))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6

    print(f"{case}: {len(run.trace):,} instructions, opened in {opening:.1f} s")
    for name, each in times.items():
        print(f"  {name}: median {np.median(each):.0f} ms, slowest {max(each):.0f} ms (budget {MOST_MILLISECONDS} ms)")
    print(f"  peak memory of the process: {megabytes:.0f} MB (budget {MOST_MEGABYTES} MB)")
    return max(map(max, times.values())) <= MOST_MILLISECONDS and megabytes <= MOST_MEGABYTES


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(not measure(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000))
    sys.exit(max(subprocess.run([sys.executable, __file__, case]).returncode for case in CASES))
