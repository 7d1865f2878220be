"""The intrinsics that are no instruction: vector lengths, reinterpreting, and the parts of groups and tuples."""

import pytest
from rvv_model.elements import BIT, ELEMENTS, INTEGERS
from rvv_model.trial import ANYTHING, NO_POLICY, RATIOS, Tuple, lmul_name, trials, type_name

EVERY_ELEMENT = list(ELEMENTS.values())


def cases(name, elements=EVERY_ELEMENT):
    for trial in trials(name, NO_POLICY, count=40):
        yield trial, trial.rng.choice(elements)


def bits_of(*vectors):
    return [vector.element.bits(lane) for vector in vectors for lane in vector.lanes]


def regrouped(vector, element, count):
    """The register's bits, lowest first, read as `count` elements of another type."""
    register = sum(bits << i * vector.element.width for i, bits in enumerate(bits_of(vector)))
    return [register >> i * element.width & element.ones for i in range(count)]


def test_vector_lengths():
    for trial, element in cases("vsetvl"):
        trial.configure(element)
        suffix = f"e{element.width}{lmul_name(element, trial.ratio)}"
        assert trial.call(f"vsetvl_{suffix}").result == trial.vl
        assert trial.call_plain(f"vsetvlmax_{suffix}").result == trial.vlmax
        assert trial.call_plain("vlenb").result == trial.vlen // 8


@pytest.mark.parametrize("source", ELEMENTS.values(), ids=str)
def test_vreinterpret(source):
    def allowed(result):
        if result.width == source.width:
            return result is not source and not (result.is_float and source.is_float)
        return result.kind == source.kind and not source.is_float

    for trial, result in cases(f"vreinterpret {source}", list(filter(allowed, ELEMENTS.values()))):
        trial.configure(source)
        value, ratio = trial.vector(source), trial.ratio * result.width // source.width
        if ratio in RATIOS:
            outcome = trial.call_plain(f"vreinterpret_v_{value}_{type_name(result, ratio)}", value)
            outcome.check(result, regrouped(value, result, trial.vlen // ratio))


def test_vreinterpret_between_masks_and_integers():
    for trial, element in cases("vreinterpret mask", INTEGERS):
        trial.configure(element)
        register, mask = trial.vector(element, element.width), trial.mask
        trial.call_plain(f"vreinterpret_v_{register}_{mask}", register).check(
            BIT, regrouped(register, BIT, trial.vlmax)
        )
        lanes = element.values(trial.call_plain(f"vreinterpret_v_{mask}_{register}", mask).result)
        assert regrouped(register._replace(lanes=lanes), BIT, trial.vlmax) == mask.lanes


def test_changing_lmul():
    for trial, element in cases("vlmul"):
        ratios = sorted(trial.rng.sample([ratio for ratio in RATIOS if element.width <= 8 * ratio], 2))
        long, short = (trial.vector(element, ratio) for ratio in ratios)
        added = len(long.lanes) - len(short.lanes)
        trial.call_plain(f"vlmul_trunc_v_{long}_{short}", long).check(element, bits_of(long)[: len(short.lanes)])
        trial.call_plain(f"vlmul_ext_v_{short}_{long}", short).check(element, bits_of(short) + [ANYTHING] * added)


def test_register_groups():
    for trial, element in cases("groups"):
        small, large = sorted(trial.rng.sample((1, 2, 4, 8), 2))
        new, *parts = (trial.vector(element, element.width // small) for _ in range(1 + large // small))
        group = new._replace(ratio=element.width // large, lanes=[lane for part in parts for lane in part.lanes])
        trial.call_plain(f"vcreate_v_{new}_{group}", *parts).check(element, bits_of(group))
        check_get_and_set(trial, group, parts, new)


def test_tuples():
    for trial, element in cases("tuples"):
        count = trial.rng.randint(2, 8)
        trial.configure(element, fields=count)
        fields = Tuple(trial.vector(element) for _ in range(count))
        outcome = trial.call_plain(f"vcreate_v_{fields}", *fields)
        outcome.check(element, bits_of(*fields))
        assert outcome.result.shape == (count, trial.vlmax)
        check_get_and_set(trial, fields, fields, trial.vector(element))


def check_get_and_set(trial, whole, parts, new):
    index = trial.rng.randrange(len(parts))
    trial.call_plain(f"vget_v_{whole}_{new}", whole, index).check(new.element, bits_of(parts[index]))
    wanted = bits_of(*parts[:index], new, *parts[index + 1 :])
    trial.call_plain(f"vset_v_{new}_{whole}", whole, index, new).check(new.element, wanted)


def test_vundefined_has_the_shape_of_its_type():
    for trial, element in cases("vundefined"):
        count = trial.rng.choice((1, trial.rng.randint(2, 8)))
        trial.configure(element, fields=count)
        suffix = type_name(element, trial.ratio) + f"x{count}" * (count > 1)
        trial.call_plain(f"vundefined_{suffix}").check(element, [ANYTHING] * count * trial.vlmax)
