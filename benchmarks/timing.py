"""Measuring and printing."""

import time
from collections.abc import Callable, Iterable
from typing import Any


def timed(work: Callable[[], Any], budget: float = 1.0) -> tuple[float, Any]:
    """The fastest of as many runs as fit in `budget` seconds, and at least two; and the result."""
    times: list[float] = []
    while len(times) < 2 or (sum(times[1:]) < budget and len(times) < 200):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def print_table(columns: list[str], rows: Iterable[Iterable[Any]]) -> None:
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
