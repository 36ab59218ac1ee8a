"""Type names shared by every layer."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]

# Inside a kernel. Casting a literal to int64 there spares compiling a callee for each value.
Index: TypeAlias = Any

# A list, an array, or a column of pandas, Polars or Arrow, none of which is imported to name it.
Labels: TypeAlias = Any
