import ast
import graphlib
import re
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def pins(text, pattern):
    return {canonicalize_name(name): version for name, version in re.findall(pattern, text, re.MULTILINE)}


def test_the_dependency_lists_agree(repository):
    project = tomllib.loads((repository / "pyproject.toml").read_text())["project"]
    conda = pins((repository / "environment.yml").read_text(), r"^ +- ([\w-]+)==?([\w.]+)$")
    pip = pins((repository / "constraints.txt").read_text(), r"^([\w.-]+)==(.+)$")
    wanted = {canonicalize_name(r.name): r.specifier for r in map(Requirement, project["dependencies"])}
    assert set(conda) - {"python"} == set(wanted)
    for name, allowed in wanted.items():
        assert conda[name] in allowed and pip[name] in allowed, name


def test_imports_run_one_way_and_never_in_a_circle(repository):
    graph = {}
    for path in [*(repository / "toolkit").rglob("*.py"), *(repository / "widgets").glob("*.py")]:
        imports = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
        name = ".".join(path.relative_to(repository).with_suffix("").parts)
        graph[name] = {
            target
            for node in imports
            for alias in node.names
            for target in (node.module, f"{node.module}.{alias.name}")
        }
    graphlib.TopologicalSorter(graph).prepare()
    for name, targets in graph.items():
        own = {target for target in targets if target.startswith(("toolkit.", "widgets"))}
        if name.startswith("toolkit"):
            assert not any(target.startswith("widgets") for target in own), name
        if name.startswith(("toolkit.charts", "toolkit.core")):
            assert all(target.startswith(("toolkit.charts", "toolkit.core")) for target in own), name


def test_a_fit_loads_neither_jupyter_nor_altair():
    code = "import sys, toolkit as tk; tk.compare_accounts(tk.datasets.jansen('logic')); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numba" in loaded and not {"altair", "IPython", "ipywidgets"} & set(loaded)
