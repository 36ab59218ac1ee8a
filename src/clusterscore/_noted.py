"""Scores that come with something the user should know."""

from __future__ import annotations


class Noted(float):
    """A score with a note for `notes`."""

    note: str

    def __new__(cls, value: float, note: str) -> Noted:
        self = super().__new__(cls, value)
        self.note = note
        return self


class OutOfReachError(ValueError):
    """A score whose exact computation is beyond its stated limit."""


def by_convention(value: float) -> Noted:
    """The agreed value of a score that comes to 0/0."""
    return Noted(value, f"0/0 on these sizes (nothing to learn), so {value:g} by convention.")
