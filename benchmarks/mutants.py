"""Takes each flag, barrier, queue step and policy suffix out of the library and the examples, one at a time.

Exits with 1 if a mutant draws no finding and is not listed as harmless, or is listed and draws one.
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from faults.mutation import HARMLESS, mutants, verdict

tried, caught, surprises = Counter(), Counter(), 0
for mutant in mutants():
    outcome, excuse = verdict(mutant), HARMLESS.get(mutant.name)
    is_caught = outcome not in ("survived", "not reached")
    tried[mutant.kind] += 1
    caught[mutant.kind] += is_caught
    surprises += outcome != "survived" if excuse else not is_caught
    print(f"{outcome:13} {mutant}" + (f" (harmless: {excuse})" if excuse else ""))

print(f"\n{'removed':12} mutants  caught")
for kind in sorted(tried):
    print(f"{kind:12} {tried[kind]:7} {caught[kind]:7}")
print(f"{'all':12} {tried.total():7} {caught.total():7}")
sys.exit(surprises > 0)
