"""The clusterscore command: arguments and printing."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from clusterscore.cli.arguments import parser
from clusterscore.cli.messages import in_flags, say


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status: 0, 1 for bad input, 2 for bad usage."""
    options = parser().parse_args(argv)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: say(f"warning: {message}")  # type: ignore[assignment]
            # Not before now, so that --help is instant. The first says if the extra is missing.
            import_module("clusterscore.io")
            import_module("clusterscore.cli.commands").run(options)
            sys.stdout.flush()
    except BrokenPipeError:  # as when piped to head
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, ImportError, MemoryError) as error:
        say(f"clusterscore: error: {in_flags(str(error)) or 'out of memory'}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
