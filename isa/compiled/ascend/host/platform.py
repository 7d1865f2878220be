"""What a program may ask about the chip, and the door to the rest of the host's calls."""

from .....emulator.chips.ascend import AscendChip
from .....emulator.core import current_state
from ....ascendc.core.state import VectorCore
from ..dispatch import Bridge, function

_MEMORIES = ("L0_A", "L0_B", "L0_C", "L1", "L2", "UB", "HBM", "FB", "BT")


def figures_of(chip: AscendChip) -> dict[str, int]:
    """An AI Core of the 910B has two vector cores, and one of the 310P is one itself."""
    return {
        "vector cores": chip.cores,
        "AI cores": chip.cores if chip.is_310p_family else chip.cores // 2,
        "unified buffer": chip.ub_bytes,
        "workspace": chip.system_workspace_bytes,
        "architecture": chip.architecture,
    }


def _chip(caller: str) -> AscendChip:
    return current_state(VectorCore, caller).chip


@function("ChipFigure")
def _figure(bridge: Bridge, name: str) -> int:
    return figures_of(_chip("PlatformAscendC"))[name]


@function("GetCoreMemSize")
def _memory_size(bridge: Bridge, kind: int) -> int:
    if (name := dict(enumerate(_MEMORIES)).get(kind, kind)) != "UB":
        message = f"GetCoreMemSize is asked for {name}, which is not modelled"
        bridge.hart.core.fail("unsupported", message, "only CoreMemType::UB has a size here")
    return _chip("GetCoreMemSize").ub_bytes


@function("CalcTschNumBlocks")
def _blocks_for(bridge: Bridge, slices: int, cube_cores: int, vector_cores: int) -> int:
    if cube_cores:
        message = "CalcTschNumBlocks is given cube cores, which are not modelled"
        bridge.hart.core.fail("unsupported", message, "pass 0 for them in a kernel that has only vector calls")
    return slices


@function("Host")
def _ask_host(bridge: Bridge, name: str, *words: int) -> int:
    answer = getattr(bridge.hart, "answer_host_call", None)
    if answer is None:
        what = "a launch with <<<>>>" if name == "<<<" else name
        help = "move it to the host code, and run the whole program with `lanescope run` or program.main()"
        bridge.hart.core.fail("unsupported", f"{what} is for the host, and a kernel cannot make it", help)
    return answer(name, words)
