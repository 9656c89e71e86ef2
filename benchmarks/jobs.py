"""Whole jobs that have a time limit, on one thread."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import toolkit as tk
from benchmarks.timing import duration, print_table, timed

PEAK_MB = "int(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1]) // 1024"


def _fresh_process(code: str) -> str:
    """How long `code` takes in a new interpreter, and on Linux its peak memory."""
    start = time.perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{code}\nprint({PEAK_MB if sys.platform == 'linux' else 0})"]
    )
    return f"{duration(time.perf_counter() - start)}, {int(printed):,} MB"


def _rows() -> Iterator[list[str]]:
    yield ["`import toolkit`, in a new process", _fresh_process("import toolkit"), "1 s"]
    yield ["The same, and a first prediction", _fresh_process("import toolkit; toolkit.SelfAssessor().predict()"), ""]
    with tempfile.TemporaryDirectory() as folder:
        trials = tk.DDM().simulate(10**6, seed=1, confidence_rt=0.3).assign(participant=np.arange(10**6) // 500)
        trials.to_csv(path := Path(folder, "million.csv"), index=False)
        code = f"import toolkit as tk; tk.fit_ddm(tk.read_trials({str(path)!r}), 'participant')"
        yield ["Read and fit a million trials, in a new process", _fresh_process(code), "30 s, 1 GB"]
    yield [
        "1,000 simulated Jansen studies",
        duration(timed(lambda: tk.parameter_recovery(tk.JansenStudy(), seed=1))[0]),
        "5 s",
    ]
    start = time.perf_counter()
    tk.parameter_recovery(tk.VanMarckeStudy(), 100, seed=1)
    yield ["100 simulated Van Marcke experiments, fitted", duration(time.perf_counter() - start), "120 s"]
    if not tk.datasets.is_downloaded(1):
        yield ["Experiment 1", "skipped: its files are not on disk", ""]
        return
    test = tk.datasets.van_marcke(1).query("phase == 'test'")
    whole = timed(lambda: tk.fit_beliefs(tk.datasets.van_marcke(1)))[0]
    yield ["Experiment 1 whole: reading, 288 fits, vₛ, predictions", duration(whole), "2 s"]
    quantiles = timed(
        lambda: tk.fit_ddm(test, ["participant", "condition"], drift_by="difficulty", method="quantiles", seed=1)
    )[0]
    yield ["Its 144 test cells by the paper's quantile method", duration(quantiles), "60 s"]
    joint = timed(lambda: tk.fit_confidence(test, "participant", condition="condition", drift_by="difficulty"))[0]
    yield ["`fit_confidence` on it, per participant", duration(joint / 48), "200 ms"]


def run() -> None:
    print_table(["Job", "Ours", "Limit"], _rows())
