"""A hash of all that numba builds into a kernel: its code, and each constant and function that it can reach."""

import enum
import hashlib
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

# numba has its own implementation of what kernels call from these, so a name says all.
_LIBRARIES = {"llvmlite", "numba", "numpy", "scipy", *sys.stdlib_module_names}
_PLAIN = {bool, int, float, str, bytes, type(None)}
_LENGTH = 12  # hexadecimal digits: it goes into file names, which Windows keeps short


class Fingerprints:
    """Values are read when a kernel is first called, as numba reads them, however they were imported."""

    def __init__(self) -> None:
        self._compiled_as: defaultdict[Any, set[str]] = defaultdict(set)

    def take(self, kernel: Any) -> str:
        """For a kernel that is being loaded or compiled."""
        survey = _Survey(self._compiled_as)
        # Later callers are linked to this version, even if one of its constants is then changed in memory.
        self._compiled_as[kernel].add(survey.function(kernel.py_func))
        return survey.kernel(kernel)


def signature_fingerprint(argument_types: Iterable[Any]) -> str:
    """Includes the fields of named tuples, which a kernel reads by position and numba knows only by class."""
    return _digest([_type_text(argument) for argument in argument_types])


def _type_text(argument: Any) -> str:
    members = [_type_text(member) for member in getattr(argument, "types", ())]
    defined_by = getattr(argument, "instance_class", None)
    return repr([str(argument), members, _class_text(defined_by) if isinstance(defined_by, type) else ""])


def _class_text(cls: type) -> str:
    members = [(member.name, member.value) for member in cls] if issubclass(cls, enum.Enum) else []
    layout = [getattr(cls, name, None) for name in ("_fields", "_field_defaults")]
    return repr([cls.__module__, cls.__qualname__, members, layout])


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:_LENGTH]


def _is_library(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in _LIBRARIES


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that it mentions, in its inner functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


class _Survey:
    """One walk from a kernel, which visits each function once."""

    def __init__(self, compiled_as: dict[Any, set[str]]) -> None:
        self.compiled_as = compiled_as
        self.visited: dict[FunctionType, str] = {}

    def kernel(self, kernel: Any) -> str:
        versions = {self.function(kernel.py_func), *self.compiled_as.get(kernel, ())}
        return _digest([*sorted(versions), self.value(kernel.targetoptions), np.__version__])

    def function(self, function: FunctionType) -> str:
        if function not in self.visited:
            self.visited[function] = function.__qualname__  # what a recursive call sees
            names = sorted(set(_names(function.__code__)))
            used = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
            enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
            parts = (function.__code__, function.__defaults__, function.__kwdefaults__, used, enclosed)
            self.visited[function] = _digest(self.value(part, names) for part in parts)
        return self.visited[function]

    def module(self, module: ModuleType, names: list[str]) -> str:
        """Those of its attributes that the code mentions, through any chain of modules."""
        reached, found = [module], []
        for current in reached:
            if _is_library(current.__name__):
                continue
            for name in names:
                attribute = getattr(current, name, None)
                if not isinstance(attribute, ModuleType):
                    found.append((name, attribute))
                    continue
                found.append((name, attribute.__name__))
                if attribute not in reached:
                    reached.append(attribute)
        return self.value([module.__name__, found])

    def value(self, value: Any, names: list[str] | None = None) -> str:
        if type(value) in _PLAIN:
            return repr(value)
        if isinstance(value, tuple | list):
            return f"{getattr(value, '_fields', '')}({', '.join([self.value(item, names) for item in value])})"
        if isinstance(value, set | frozenset):
            return repr(sorted(self.value(item) for item in value))
        if isinstance(value, dict):
            return self.value(list(value.items()), names)
        if isinstance(value, np.ndarray | np.generic):
            return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        if isinstance(value, ModuleType):
            return self.module(value, names or [])
        if isinstance(value, CodeType):
            instructions = (value.co_code + value.co_exceptiontable).hex()
            return f"{instructions}{value.co_names}{value.co_varnames}{self.value(value.co_consts)}"
        if isinstance(value, type):
            return _class_text(value)
        if is_jitted(value):
            return self.kernel(value)
        if callable(value):
            function = inspect.unwrap(value)  # an intrinsic wraps the function that generates its code
            if isinstance(function, FunctionType) and not _is_library(function.__module__):
                return self.function(function)
            return f"{getattr(function, '__module__', '')}.{getattr(function, '__name__', function)}"
        return repr(value)
