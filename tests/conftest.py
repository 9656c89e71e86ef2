import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import toolkit as tk

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def reference(repository):
    return lambda name: pd.read_csv(repository / "tests" / "reference" / name)


@pytest.fixture(scope="session")
def samples():
    folder = Path(os.environ.get("CONFIDENCE_LAB_DATA", "nowhere")) / "samples"
    if not folder.is_dir():
        pytest.skip("other people's sample files are not in CONFIDENCE_LAB_DATA/samples")
    return folder


@pytest.fixture(scope="session")
def real_trials():
    if not tk.datasets.is_downloaded(1):
        pytest.skip("Experiment 1's files are not on disk: set CONFIDENCE_LAB_DATA")
    return tk.datasets.van_marcke(1)


@pytest.fixture(scope="session")
def real_test(real_trials):
    return real_trials[real_trials.phase == "test"]


@pytest.fixture(scope="session")
def simulated_trials():
    return tk.datasets.simulate_van_marcke(1, seed=1, n_participants=6)


@pytest.fixture(scope="session")
def simulated_test(simulated_trials):
    return simulated_trials[simulated_trials.phase == "test"]
