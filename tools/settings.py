"""An instruction's configuration as text."""

from collections.abc import Mapping
from typing import Any


def settings_text(config: Mapping[str, Any]) -> str:
    """SEW, LMUL and policy as an assembler writes them: vl=8 e32 m2 ta."""
    return " ".join(_setting(name, value) for name, value in config.items() if name != "assembly")


def _setting(name: str, value: Any) -> str:
    match name:
        case "sew":
            return f"e{value}"
        case "lmul":
            return f"m{value}".replace("1/", "f")
        case "policy":
            return str(value)
        case _:
            return f"{name}={','.join(map(str, value)) if isinstance(value, tuple) else value}"
