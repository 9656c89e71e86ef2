from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import toolkit as tk


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture
def saved(tmp_path):
    """Writes text, or a table as CSV, and gives its path."""

    def save(content, encoding="utf-8", name="exam.csv"):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture(scope="session")
def reasons():
    return lambda data: dict(tk.exclusions(data).table[["reason", "rows"]].to_numpy())


@pytest.fixture(scope="session")
def choices():
    """Makes simulated trials of a choice among `options`, with a known accuracy."""

    def make(n=200, options=("f", "j"), accuracy=0.8, seed=1):
        random = np.random.default_rng(seed)
        shown, right = random.integers(len(options), size=n), random.random(n) < accuracy
        given = np.where(right, shown, (shown + random.integers(1, len(options), size=n)) % len(options))
        return pd.DataFrame(
            {
                "stimulus": np.take(options, shown),
                "response": np.take(options, given),
                "correct": right.astype(int),
                "rt": (0.3 + random.gamma(2, 0.2, n)).round(3),
            }
        )

    return make
