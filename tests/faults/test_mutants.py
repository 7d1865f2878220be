"""Every flag, barrier, queue step and policy suffix of the library and the examples is missed when it is gone."""

import pytest
from faults.mutation import CODES_OF_KIND, HARMLESS, mutants, verdict

MUTANTS = list(mutants())


def test_every_kind_is_tried_and_every_excuse_is_for_one_mutant():
    assert {mutant.kind for mutant in MUTANTS} == set(CODES_OF_KIND)
    assert sorted(mutant.name for mutant in MUTANTS if mutant.name in HARMLESS) == sorted(HARMLESS)


# A harmless mutant survives only after every workload, which is left to benchmarks/mutants.py.
@pytest.mark.parametrize("mutant", [mutant for mutant in MUTANTS if mutant.name not in HARMLESS], ids=str)
def test_the_mutant_is_caught(mutant):
    assert verdict(mutant) not in ("survived", "not reached")
