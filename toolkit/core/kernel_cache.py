"""Keeping compiled kernels on disk, under names that change when anything built into them does.

numba watches only a kernel's own file, and has no public way to watch more. So this module, and no other, uses its
private parts. Where they are not as expected, kernels are compiled in each process: slow, but never stale.
"""

import contextlib
import sys
from pathlib import Path
from types import FunctionType
from typing import Any

from toolkit.core.fingerprint import Fingerprints, signature_fingerprint

_fingerprints = Fingerprints()


def cache_on_disk(kernel: Any) -> None:
    if hasattr(kernel, "_cache"):
        kernel._cache = _FingerprintedCache(kernel)


class _FingerprintedCache:
    """Stands where numba keeps a kernel's cache. It does nothing until the kernel is called."""

    def __init__(self, kernel: Any) -> None:
        self._kernel, self._no_cache = kernel, kernel._cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._no_cache, name)

    def load_overload(self, signature: Any, *others: Any) -> Any:
        return self._files(signature).load_overload(signature, *others)

    def save_overload(self, signature: Any, *others: Any) -> None:
        files = self._files(signature)
        with contextlib.suppress(OSError):  # a full disk is no reason to lose the result
            files.save_overload(signature, *others)
            if files is not self._no_cache:
                self._remove_other_versions(Path(files.cache_path))

    def _version(self) -> str:
        return f"{sys.implementation.cache_tag}-{_fingerprints.take(self._kernel)}"

    def _files(self, signature: Any) -> Any:
        """numba's own cache for a stand-in, whose name numba gives to the files."""
        function = self._kernel.py_func
        stand_in = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
        label = f"{self._version()}-{signature_fingerprint(getattr(signature, 'args', signature))}"
        stand_in.__qualname__ = f"{function.__name__}.{label}"
        # numba raises RuntimeError when it has nowhere to write.
        with contextlib.suppress(ImportError, AttributeError, TypeError, RuntimeError):
            from numba.core.caching import FunctionCache

            files: Any = FunctionCache(stand_in)
            if label in files._impl.filename_base:
                return files
        return self._no_cache

    def _remove_other_versions(self, folder: Path) -> None:
        function, version = self._kernel.py_func, self._version()
        stem = f"{Path(function.__code__.co_filename).stem}.{function.__name__}"
        for path in folder.glob(f"{stem}.{sys.implementation.cache_tag}-*.nb[ic]"):
            if version not in path.name:
                path.unlink()
