"""Runs and vectors as Jupyter shows them. All but the frame that holds a run's page works without JavaScript."""

from html import escape

import numpy as np

from ...emulator import Run
from ...emulator.events import ACTIVE, CLAMPED, MASKED, TAIL, UNDEFINED
from ...emulator.text import counted
from .capture import facts_of
from .page import asset, page_of

MOST_INSTRUCTIONS = 1000
MOST_BYTES = 400_000
MOST_LANES = 256
_MOST_FINDINGS = 10
_CLASSES = {ACTIVE: "active", MASKED: "masked", TAIL: "tail", UNDEFINED: "undefined", CLAMPED: "clamped"}
_LEGEND = {
    MASKED: "hatched is masked off",
    TAIL: "dashed is tail",
    UNDEFINED: "? is undefined",
    CLAMPED: "! did not fit",
}


def run_html(run: Run) -> str:
    """A summary with the findings, and then the page of at most `MOST_INSTRUCTIONS` instructions, if any were kept."""
    verdict = counted(len(run.findings), "finding") if run.findings else "no findings"
    parts = [f"<p><b>{escape(run.kernel)}</b> · {escape(' · '.join([*facts_of(run), verdict]))}</p>"]
    if run.caveat:
        parts.append(f"<p>note: {escape(run.caveat)}</p>")
    if run.result is not None:
        with np.printoptions(threshold=64, edgeitems=3):
            parts.append(f"<pre>result: {escape(_brief(str(run.result)))}</pre>")
    parts += [f"<pre>{escape(_brief(str(finding)))}</pre>" for finding in run.findings[:_MOST_FINDINGS]]
    if len(run.findings) > _MOST_FINDINGS:
        parts.append(f"<p>and {len(run.findings) - _MOST_FINDINGS:,} more in <code>run.findings</code></p>")
    if run.trace:
        parts.append(_frame(run))
    elif run.instructions:
        parts.append('<p>Run it on a machine with <code>record="values"</code> to step through it here.</p>')
    return f"<div>{''.join(parts)}</div>"


def lanes_html(title: str, values: np.ndarray, states: np.ndarray, notes: np.ndarray) -> str:
    """`states` and `notes` have a letter for each of `values`. Each field of a tuple is a row."""
    values, states, notes = (np.atleast_2d(each) for each in (values, states, notes))
    shown = np.s_[:, : max(1, MOST_LANES // len(values))]
    rows = [
        "".join(_cell(lane, *each) for lane, each in enumerate(zip(*row, strict=True)))
        for row in zip(values[shown], states[shown], notes[shown], strict=True)
    ]
    remarks = [text for letter, text in _LEGEND.items() if letter in states[shown] or letter in notes[shown]]
    if values[shown].size < values.size:
        remarks.append(f"{values.size - values[shown].size:,} more lanes are not shown")
    lines = "".join(f'<div class="wrapped">{row}</div>' for row in rows)
    caption = f"<code>{escape(title)}</code> <small>{'; '.join(remarks)}</small>"
    return f'<div class="lanescope"><style>{asset("cells.css")}{asset("notebook.css")}</style>{caption}{lines}</div>'


def _cell(lane: int, value: np.generic, state: str, note: str) -> str:
    text = str(int(value)) if isinstance(value, np.bool_) else str(value)
    classes = " ".join(["cell", *(_CLASSES[letter] for letter in (state, note) if letter in _CLASSES)])
    cell = f'<span class="{classes}" title="{escape(text)}">{"?" if note == UNDEFINED else escape(text)}</span>'
    return f"<div><small>{lane}</small>{cell}</div>"


def _frame(run: Run) -> str:
    try:
        page, _ = page_of(run, None, MOST_INSTRUCTIONS, MOST_BYTES)
    except ValueError as error:
        return f"<p>No page: {escape(str(error))}.</p>"
    style = "width:100%;height:660px;border:1px solid #8885;border-radius:8px"
    attributes = f'title="The run, step by step" sandbox="allow-scripts" style="{style}"'
    return f'<iframe {attributes} srcdoc="{escape(page)}"></iframe>'


def _brief(text: str) -> str:
    return text if len(text) <= 2000 else f"{text[:2000]}…"
