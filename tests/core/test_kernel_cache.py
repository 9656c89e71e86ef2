"""Kernels in scratch modules are run, edited and run again, each time in a new process."""

import json
import os
import subprocess
import sys

import pytest

SOURCES = {
    "constants.py": """
import enum
from typing import NamedTuple
import numpy as np

NUMBER = {number}
TABLE = np.zeros(5_000)
TABLE[2_500] = NUMBER
Level = enum.IntEnum("Level", dict(HIGH=NUMBER))
Pair = NamedTuple("Pair", [(name, int) for name in ("ab" if NUMBER == 1 else "ba")])
PAIR = Pair(1, 2)
""",
    "relay.py": "import constants\nfrom constants import NUMBER\nDERIVED = 1.0 * NUMBER",
    "package/__init__.py": "",
    "package/inner.py": "import relay",
    "callees.py": """
from numba import njit, types
from numba.extending import intrinsic
from relay import NUMBER
from toolkit.core.kernels import inline

@inline
def reads(): return NUMBER
@njit
def not_ours(): return NUMBER
@intrinsic
def generated(_): return types.int64(), lambda context, *_: context.get_constant(types.int64, NUMBER)
""",
    "edited.py": "from toolkit.core.kernels import kernel\n@kernel\ndef literal(): return {number}",
    "run.py": """
import importlib, json, sys
from constants import PAIR

found = dict()
for name in sys.argv[1:]:
    kernel = importlib.import_module(name).call
    value = kernel(PAIR) if name == "named_tuple" else kernel()
    found[name] = dict(value=value, loaded=bool(kernel.stats.cache_hits))
print(json.dumps(found))
""",
}
# Each is a module of its own, whose kernel reaches the edited number in one way: what it imports, and the kernel.
ROUTES = {
    "constant_by_name": ("from constants import NUMBER", "call(): return NUMBER"),
    "constant_through_a_module": ("import constants", "call(): return constants.NUMBER"),
    "constant_through_several": ("import package.inner", "call(): return package.inner.relay.constants.NUMBER"),
    "derived_constant": ("from relay import DERIVED", "call(): return DERIVED"),
    "large_array": ("from constants import TABLE", "call(): return TABLE[2_500]"),
    "enumeration": ("from constants import Level", "call(): return Level.HIGH.value"),
    "default": ("from constants import NUMBER", "call(number=NUMBER): return number"),
    "comprehension": ("from constants import NUMBER", "call(): return [NUMBER for _ in range(1)][0]"),
    "imported_below": ("", "call(): return NUMBER\nfrom constants import NUMBER"),
    "kernel_by_name": ("from edited import literal", "call(): return literal()"),
    "kernel_through_a_module": ("import edited", "call(): return edited.literal()"),
    "constant_of_a_callee": ("from callees import reads", "call(): return reads()"),
    "plain_numba_callee": ("from callees import not_ours", "call(): return not_ours()"),
    "intrinsic_callee": ("from callees import generated", "call(): return generated()"),
    "named_tuple": ("", "call(pair): return pair.a"),
}
SOURCES |= {
    f"{name}.py": f"from toolkit.core.kernels import kernel\n{imports}\n@kernel\ndef {definition}"
    for name, (imports, definition) in (ROUTES | {"unaffected": ("import constants", "call(): return 0")}).items()
}


def run(folder, number, names, first=""):
    for name, source in SOURCES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source.format(number=number))
    command = [sys.executable, "-B", "-c", f"{first}\nimport run", *names]  # -B: Python's own cache goes by the second
    return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | {"NUMBA_CACHE_DIR": "compiled"}))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The first run, a repeat, and one after the edit; each with the number of files that it left."""
    folder, found = tmp_path_factory.mktemp("kernels"), []
    for number in (1, 1, 2):
        found.append(run(folder, number, [*ROUTES, "unaffected"]) | {"files": len(list(folder.rglob("*.nb[ic]")))})
    return found


@pytest.mark.xdist_group("kernel_cache")
class TestEdits:
    @pytest.mark.parametrize("route", ROUTES)
    def test_an_edit_reaches_a_cached_kernel(self, runs, route):
        assert [found[route]["value"] for found in runs] == [1, 1, 2]
        assert [found[route]["loaded"] for found in runs] == [False, True, False]

    def test_other_kernels_stay_cached_and_old_versions_do_not_pile_up(self, runs):
        assert runs[2]["unaffected"]["loaded"]
        assert runs[2]["files"] <= runs[0]["files"] + 2  # a reordered named tuple is one more signature


def test_a_callee_compiled_before_a_change_in_memory_spoils_no_later_run(tmp_path):
    change = "import callees; callees.reads(); callees.NUMBER = 2"
    run(tmp_path, 1, ["constant_of_a_callee"], first=change)
    assert run(tmp_path, 2, ["constant_of_a_callee"])["constant_of_a_callee"]["value"] == 2


# Imports numba with a word replaced in the source of its dispatcher and cache, as a later version might have it.
RENAMING = """
import re
from importlib.machinery import SourceFileLoader

usual = SourceFileLoader.get_code
def renamed(loader, name):
    if name not in ("numba.core.caching", "numba.core.dispatcher"):
        return usual(loader, name)
    return compile(re.sub({pattern!r}, "renamed", loader.get_source(name)), loader.path, "exec")
SourceFileLoader.get_code = renamed
"""


@pytest.mark.parametrize(
    "pattern", [r"(?<=self\.)_cache\b", r"\b_cache_file\b", r"\b_source_stamp\b", r"\b_impl\b", r"__qualname__"]
)
def test_a_numba_with_other_private_names_imports_and_is_never_stale(tmp_path, pattern):
    for number in (1, 2):
        found = run(tmp_path, number, ["constant_by_name"], first=RENAMING.format(pattern=pattern))
        assert found["constant_by_name"]["value"] == number


def test_every_kernel_of_the_toolkit_has_the_same_fingerprint_in_each_process():
    code = """
import importlib, pkgutil, sys
import numba.extending, toolkit
from toolkit.core.fingerprint import Fingerprints

found = {}
for name in sorted((module.name for module in pkgutil.walk_packages(toolkit.__path__, "toolkit.")), reverse=%s):
    if "core.kernels import" in importlib.util.find_spec(name).loader.get_source(name):
        for kernel in filter(numba.extending.is_jitted, vars(importlib.import_module(name)).values()):
            found[kernel.__module__, kernel.__name__] = Fingerprints().take(kernel)
print(*sorted(found.items()), sep="\\n")
"""
    forwards, backwards = (
        subprocess.check_output([sys.executable, "-c", code % reverse], text=True).splitlines()
        for reverse in (False, True)
    )
    assert forwards == backwards and len(forwards) > 40
