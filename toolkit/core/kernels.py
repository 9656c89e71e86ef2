"""The decorators for numba kernels: cached on disk, free of the GIL, and never stale."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

from toolkit.core.progress import notice

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_stamps: dict[str, str] = {}


def _source_stamp(module_name: str) -> str:
    """A hash of a module's source and of the modules whose kernels it imports."""
    if module_name not in _stamps:
        module = sys.modules[module_name]
        origins = {getattr(value, "__module__", None) for value in vars(module).values()}
        imported = "".join(stamp for name, stamp in sorted(_stamps.items()) if name in origins)
        source = Path(str(module.__file__)).read_bytes()
        _stamps[module_name] = hashlib.sha256(source + imported.encode()).hexdigest()
    return _stamps[module_name]


def _jit(function: Any, **options: Any) -> Any:
    stamp = _source_stamp(function.__module__)
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(**options)(function)
    # With nowhere to write, numba raises; the kernel then compiles once per process.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
        # numba watches only the kernel's own file, and would keep old copies of what it calls.
        compiled._cache._cache_file._source_stamp = stamp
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
