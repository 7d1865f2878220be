"""The journal: what `record="values"` keeps beside the events, so that any moment of a run can be seen again.

A *position* n is the moment at which n events have run and event n is about to. A *space* is an array of bytes, each
defined or not: an allocation in global memory, or a block's own buffer or register file. An `Area` is some of its
bytes, and a `Label` names a stretch of them.

An instruction set writes through `core.journal`, a `Journal` (producer.py), which is None at other levels. It says
what the running instruction read and wrote, and the next `core.emit` seals that as the event's entry.

A tool reads through `Replay(run)` (replay.py), which answers with the plain records of records.py. Nothing is run
forwards to reach a position. Each space has a log of its writes, and a byte is found by looking back for its last one.
Checkpoints of single pages keep that search short. A large write may be logged as the way to compute it again.
"""

from .areas import Area, Grid
from .effects import Effects
from .producer import Journal
from .records import (
    Access,
    Columns,
    Contents,
    Footprint,
    Frame,
    Label,
    Local,
    Place,
    Recipe,
    Record,
    Rest,
    Source,
    Space,
    Stop,
    Text,
    Value,
    Writer,
)
from .replay import Replay

__all__ = [
    "Access",
    "Area",
    "Columns",
    "Contents",
    "Effects",
    "Footprint",
    "Frame",
    "Grid",
    "Journal",
    "Label",
    "Local",
    "Place",
    "Recipe",
    "Record",
    "Replay",
    "Rest",
    "Source",
    "Space",
    "Stop",
    "Text",
    "Value",
    "Writer",
]
