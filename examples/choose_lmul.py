"""One library kernel at each LMUL on several chips: the same bits every time, at different costs."""

import numpy as np
from lanescope.emulator import Machine
from lanescope.kernels import avgpool2d

x = np.random.default_rng(0).standard_normal((1, 6, 6, 40), np.float32)
results = set()

print(f"{'cycles':14}" + "".join(f"{f'LMUL {lmul}':>9}" for lmul in (1, 2, 4, 8)))
for chip in ("xuantie-c908", "spacemit-x60", "sifive-x280"):
    runs = [avgpool2d(Machine(chip), x, (3, 3), lmul=lmul) for lmul in (1, 2, 4, 8)]
    results |= {run.result.tobytes() for run in runs}
    print(f"{chip:14}" + "".join(f"{run.cycles:9}" for run in runs))

assert len(results) == 1
