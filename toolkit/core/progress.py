"""Progress bars and notices that vanish when the work is done."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def _quiet() -> bool:
    return bool(os.environ.get("CONFIDENCE_LAB_QUIET"))


def track(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    """Yield `items`, with a bar if they take more than a second."""
    if _quiet() or total < 2:
        return items
    from tqdm.auto import tqdm

    return tqdm(items, total=total, desc=label, delay=1, leave=False)


@contextlib.contextmanager
def notice(message: str) -> Iterator[None]:
    """Show `message` in a notebook while the block runs."""
    if _quiet() or "ipykernel" not in sys.modules:
        yield
        return
    from IPython.display import display

    shown = display({"text/plain": message}, raw=True, display_id=True)
    try:
        yield
    finally:
        if shown:
            shown.update({"text/html": ""}, raw=True)
