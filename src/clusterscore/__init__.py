"""Fast, exact scores for clusterings."""

from __future__ import annotations

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = (
    "_threads", "table", "registry", "external", "functions", "evaluation.compare",
    "evaluation.scores", "evaluation.explain", "evaluation.internal", "evaluation",
    "compat.labels", "compat",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    if not name.startswith("_"):
        for home in _HOMES:
            try:
                module = import_module(f"clusterscore.{home}")
            except ModuleNotFoundError:
                continue
            if callable(found := getattr(module, name, None)):
                globals()[name] = found
                return found
    raise AttributeError(f"module 'clusterscore' has no attribute {name!r}")
