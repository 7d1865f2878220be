"""The machine: chips, memory, cores, recording, timing and findings. It knows no instruction."""

from .events import Event
from .findings import Finding, Related, UsageError
from .machine import Machine
from .pointers import Pointer, pointer
from .run import KernelError, Run
from .trace import Trace

__all__ = ["Event", "Finding", "KernelError", "Machine", "Pointer", "Related", "Run", "Trace", "UsageError", "pointer"]
