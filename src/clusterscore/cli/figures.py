"""The file that --plot asks for."""

from __future__ import annotations

import os
from importlib import import_module
from typing import Any

from clusterscore.cli.messages import say


class Figure:
    """Checks at once that it can be drawn, and is saved after the scores are printed."""

    def __init__(self, path: str | None) -> None:
        self._path, self.wanted = path, path is not None
        self._call: tuple[str, tuple[Any, ...], dict[str, Any]] | None = None
        if path is not None:
            self._plot = import_module("clusterscore.plot")
            if os.path.splitext(path)[1].lower() not in (".png", ".svg", ".pdf", ".jpg", ".jpeg"):
                raise ValueError(f"--plot {path}: the name must end in .png, .svg, .pdf or .jpg.")
            if not os.path.isdir(os.path.dirname(path) or "."):
                raise ValueError(f"--plot {path}: there is no such folder.")

    def draw(self, kind: str, *arguments: Any, **options: Any) -> None:
        """Choose the function of `clusterscore.plot`, and its arguments."""
        self._call = kind, arguments, options

    def save(self) -> None:
        """Draw and write the file, if one was asked for."""
        if self._path is not None and self._call is not None:
            import matplotlib

            matplotlib.use("agg")
            kind, arguments, options = self._call
            getattr(self._plot, kind)(*arguments, **options).figure.savefig(self._path, dpi=150)
            say(f"{self._path}: {kind} plot written")
