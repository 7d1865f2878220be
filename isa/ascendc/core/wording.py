"""Calls as a finding's help spells them, so that they can be pasted into the kernel."""

from ....emulator.core import Core


def spelled_call(core: Core, name: str, template_argument: str, *arguments: object) -> str:
    """`template_argument` is given as Python writes it."""
    if core.guest is None:
        return f"{name}({', '.join(map(str, (template_argument, *arguments)))})"
    return f"{name}<{template_argument.replace('.', '::')}>({', '.join(map(str, arguments))})"
