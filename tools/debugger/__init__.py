"""Stepping through a recorded run: `Debugger` (debugger.py), and the command language on top of it (commands.py)."""

from .debugger import Debugger

__all__ = ["Debugger"]
