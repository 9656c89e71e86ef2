"""The decorators for numba kernels: cached on disk, free of the GIL, and never stale."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event

from toolkit.core.kernel_cache import cache_on_disk
from toolkit.core.progress import notice

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def _jit(function: Any, **options: Any) -> Any:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(**options)(function)
    cache_on_disk(compiled)
    return compiled


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers."""
    return _jit(function, fastmath=_FAST_MATH)


def inline(function: Function) -> Function:
    """Compile a small function into its callers, so that their loops can vectorise."""
    return _jit(function, fastmath={"contract"}, forceinline=True)


class _CompilationNotice(event.Listener):
    """Say why the first call is slow, for as long as it is."""

    def __init__(self) -> None:
        self.open: list[contextlib.ExitStack] = []

    def on_start(self, started: event.Event) -> None:
        self.open.append(contextlib.ExitStack())
        if len(self.open) == 1 and started.data["dispatcher"].__module__.startswith("toolkit."):
            message = "Compiling the model for this computer. This takes a few seconds and happens once."
            self.open[-1].enter_context(notice(message))

    def on_end(self, ended: event.Event) -> None:
        self.open.pop().close()


event.register("numba:compile", _CompilationNotice())
