"""How runs and vectors draw themselves in Jupyter."""

from typing import Any

import numpy as np

from .events import Lanes
from .plugins import plugin

_GROUP = "lanescope.notebook"


def run_html(run: Any) -> str:
    return plugin(_GROUP, "run_html")(run)


def lanes_html(title: str, values: np.ndarray, states: str = "", notes: str = "") -> str:
    """`states` and `notes` are as for `Lanes`."""
    lanes = Lanes.of(values, states, notes)
    return plugin(_GROUP, "lanes_html")(title, values, lanes.state_of_each(), lanes.note_on_each())
