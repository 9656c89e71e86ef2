"""Type names used throughout."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = str | Iterable[str] | None
Seed = int | np.random.SeedSequence | np.random.Generator | None
