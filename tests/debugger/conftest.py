import pytest
from lanescope.emulator import Machine
from lanescope.tools import Debugger
from lanescope.tools.debugger.commands import Commands


@pytest.fixture
def debug():
    """Records a kernel and opens it."""

    def opened(kernel, *args, chip="rvv", blocks=1, **options):
        return Debugger(Machine(chip, record="values", strict=False, **options).run(kernel, *args, blocks=blocks))

    return opened


@pytest.fixture
def ask():
    """What the last of some commands prints, with runs of spaces made one."""

    def answer(debugger, *texts):
        commands = Commands(debugger, 120)
        *_, lines = (commands.execute(text) for text in texts)
        return "\n".join(" ".join(line.plain.split()) for line in lines)

    return answer
