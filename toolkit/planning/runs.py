"""Parameter recovery, interval coverage, model recovery and power, for either family of study.

Every simulation has its own random stream, so threads and executors change no number.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from toolkit.core.checks import check_count, check_range
from toolkit.core.drawing import Drawing
from toolkit.core.parallel import batches, run_jobs
from toolkit.core.results import Result
from toolkit.core.types import Seed
from toolkit.planning.jansen_study import Resampling
from toolkit.self_assessment.scores import Scores
from toolkit.self_assessment.simulation import MAX_PEOPLE

Study = Any  # JansenStudy, VanMarckeStudy, or anything else with their methods
Run = Callable[[np.random.Generator], Any]


def _run_batch(job: tuple[Run, int, int, range]) -> list[Any]:
    run, entropy, series, numbers = job
    return [run(np.random.default_rng([entropy, series, number])) for number in numbers]


def _repeat(
    study: Study, runs: list[Run], simulations: int | None, seed: Seed, executor: Executor | None
) -> list[list[Any]]:
    """The outcomes of each run's simulations."""
    count = study.simulated_by_default if simulations is None else check_count("simulations", simulations, 1, 10**6)
    entropy = int(np.random.default_rng(seed).integers(2**63))
    parts = batches(count, study.batch_size)
    jobs = [(run, entropy, series, part) for series, run in enumerate(runs) for part in parts]
    flat = [outcome for batch in run_jobs(_run_batch, jobs, "Simulating", executor=executor) for outcome in batch]
    return [flat[start : start + count] for start in range(0, len(flat), count)]


def _check_study(study: Study, method: str) -> None:
    if not hasattr(study, method):
        raise ValueError(f"study must be a JansenStudy or a VanMarckeStudy; got {type(study).__name__}.")


def _proportions(hits: Any, n: Any) -> dict[str, Any]:
    """Wilson's 95% interval for the error of simulation."""
    centre, margin = (hits + 1.92) / (n + 3.84), 1.96 * np.sqrt(hits * (n - hits) / n + 0.96) / (n + 3.84)
    return {"low": np.maximum(centre - margin, 0), "high": np.minimum(centre + margin, 1)}


@dataclass(kw_only=True, repr=False, eq=False)
class Recovery(Result):
    """`runs` has every true value with its estimate."""

    runs: pd.DataFrame


def _recover(study: Study, intervals: bool, *settings: Any) -> pd.DataFrame:
    _check_study(study, "recover")
    [outcomes] = _repeat(study, [partial(study.recover, intervals=intervals)], *settings)
    rows = [row for outcome in outcomes for row in outcome]
    return pd.DataFrame(rows, columns=["parameter", "true", "estimate", "low", "high"]).assign(simulated=True)


def parameter_recovery(
    study: Study, simulations: int | None = None, *, seed: Seed = None, executor: Executor | None = None
) -> Recovery:
    """Simulate the study, fit it, and report each parameter's bias and root-mean-square error.

    `simulations` defaults to 1,000 for a `JansenStudy` and 100 for a `VanMarckeStudy`. `executor` is any
    `concurrent.futures` executor, such as a Dask client's `get_executor()`.
    """
    runs = _recover(study, False, simulations, seed, executor)
    error = runs["estimate"] - runs["true"]
    means = runs[["true", "estimate"]].assign(bias=error, rmse=error**2).groupby(runs["parameter"], sort=False).mean()
    table = means.assign(rmse=np.sqrt(means["rmse"])).reset_index()
    draw = Drawing("recovery", runs)
    return Recovery(title="Parameter recovery", table=table, simulated=True, draw=draw, runs=runs)


def interval_coverage(
    study: Study, simulations: int | None = None, *, seed: Seed = None, executor: Executor | None = None
) -> Recovery:
    """How often each parameter's 95% interval holds its true value. A missing interval counts as a miss."""
    runs = _recover(study, True, simulations, seed, executor)
    covered = runs["true"].between(runs["low"], runs["high"]).groupby(runs["parameter"], sort=False)
    columns = {"coverage": covered.mean(), **_proportions(covered.sum(), covered.size()), "n": covered.size()}
    table = pd.DataFrame(columns).reset_index()
    draw = Drawing("intervals", table, "parameter", "coverage", reference=0.95)
    return Recovery(title="Coverage of 95% intervals", table=table, simulated=True, draw=draw, runs=runs)


def model_recovery(
    study: Study, simulations: int | None = None, *, seed: Seed = None, executor: Executor | None = None
) -> Result:
    """Simulate each account, and report the share of studies in which each is chosen.

    A `JansenStudy` chooses by the verdict of `compare_accounts`, which may be "undecided".
    """
    _check_study(study, "select")
    names = list(study.models)
    choices = _repeat(study, [partial(study.select, k) for k in range(len(names))], simulations, seed, executor)
    options = list(getattr(study, "choices", names))
    shares = [np.bincount(chosen, minlength=len(options)) / len(chosen) for chosen in choices]
    table = pd.DataFrame(shares, pd.Index(names, name="true"), pd.Index(options, name="chosen"))
    return Result(title="Model recovery", table=table, simulated=True, draw=Drawing("confusion", table))


def power(
    study: Study | Scores,
    sizes: int | Iterable[int] | None = None,
    simulations: int | None = None,
    *,
    alpha: float = 0.05,
    method: str | None = None,
    seed: Seed = None,
    executor: Executor | None = None,
) -> Result:
    """How often the study's main test is significant at each sample size.

    For estimated scores that is the χ² test. `verdict` then says how often `compare_accounts` would conclude
    "performance-dependent", which also takes beating the rivals, and does not depend on `alpha`.

    Given real `Scores`, this is the paper's bootstrap: it resamples them and applies `compare_accounts`
    with `method`.
    """
    check_range("alpha", alpha, 0, 1, open_low=True, open_high=True)
    if isinstance(study, Scores):
        title = f"Bootstrap power from {study.n_people:,} people"
        study = Resampling(study, method or "continuous")
    elif method is None:
        title = "Power"
    else:
        raise ValueError("method applies to real scores. For a simulation, give it to JansenStudy.")
    _check_study(study, "test")
    wanted = np.atleast_1d(study.size if sizes is None else list(sizes) if isinstance(sizes, Iterable) else sizes)
    counts = [check_count("Each of sizes", size, 2, MAX_PEOPLE) for size in wanted.tolist() or [None]]
    outcomes = _repeat(study, [partial(study.test, size) for size in counts], simulations, seed, executor)
    p_values, *verdicts = np.moveaxis(np.atleast_3d(outcomes), 2, 0)  # a test gives p, or p and a verdict
    hits, n = (p_values < alpha).sum(axis=1), p_values.shape[1]
    table = pd.DataFrame({"size": counts, "power": hits / n, **_proportions(hits, n)})
    notes = []
    if verdicts:
        wins = verdicts[0].sum(axis=1)
        table = table.assign(verdict=wins / n, **{f"verdict_{end}": at for end, at in _proportions(wins, n).items()})
        notes.append(
            "Power is that of the paper's χ² test. The verdict is how often performance-dependent estimation "
            "also beats every rival."
        )
    return Result(title=title, table=table, notes=notes, simulated=True, draw=Drawing("power_curve", table))
