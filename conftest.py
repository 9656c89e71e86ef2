"""Settings for every test, including the notebooks that nbval runs."""

import os

import pytest

os.environ["CONFIDENCE_LAB_QUIET"] = "1"  # progress bars depend on timing
for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(variable, "1")  # the tests already use every core


def skip_without_real_trials(notebook):
    from toolkit import datasets

    needs_them = "SIMULATED = False" in notebook.read_text(encoding="utf-8")
    if needs_them and not datasets.is_downloaded(1):
        return pytest.mark.skip(reason="Experiment 1's files are not on disk: set CONFIDENCE_LAB_DATA")
    return None


def pytest_collection_modifyitems(items):
    for item in items:
        notebook = item.path if item.path.suffix == ".ipynb" else getattr(item, "callspec", None) and item.callspec.params.get("lesson")
        if notebook and (skip := skip_without_real_trials(notebook)):
            item.add_marker(skip)
