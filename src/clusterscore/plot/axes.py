"""Axes and tick labels that stay legible however many groups there are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from clusterscore._text import printable

MAIN, SECOND, FAINT = "#1f5fa8", "#c4501b", "#8a8a8a"
MOST_TICKS = 40
_LONGEST = 28


def axes_for(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's axes, or new ones of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def plain(label: object) -> str:
    """A label cut to length, which Matplotlib will not read as mathematics."""
    text = printable(label)
    half = _LONGEST // 2
    text = text if len(text) <= _LONGEST else f"{text[: half - 1]}\u2026{text[-half:]}"
    return text.replace("$", r"\$")


def name_ticks(axis: Any, names: Sequence[object], upright: bool = False) -> None:
    """Name every position, or evenly spaced ones if they are too many."""
    places = range(0, len(names), -(-len(names) // MOST_TICKS))
    labels = [plain(names[place]) for place in places]
    crowded = upright and len(labels) * max(map(len, labels)) > 50
    axis.set_ticks(
        places, labels, rotation=90 if crowded else 0, fontsize=7 if len(labels) > 20 else 9
    )
