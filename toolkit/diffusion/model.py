"""An observer who accumulates evidence to a bound, and then a little longer."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from toolkit.core.checks import check_choice, check_count, check_range
from toolkit.core.drawing import Drawing
from toolkit.core.parallel import batches, run_jobs
from toolkit.core.random_streams import new_stream
from toolkit.core.results import Result
from toolkit.core.types import Array, Seed
from toolkit.diffusion import conventions, first_passage, post_decision, readout, sampling, walk
from toolkit.diffusion.conventions import NOISE
from toolkit.diffusion.design import MAX_BOUND, MIN_BOUND, Design
from toolkit.diffusion.maximum_likelihood import loglik_at
from toolkit.diffusion.readout import MAX_DRIFT
from toolkit.diffusion.recording import Recording

MAX_TRIALS = 50_000_000
_MAX_PATH_POINTS = 20_000_000


def check_times(name: str, times: ArrayLike) -> Array:
    values = np.atleast_1d(np.asarray(times, dtype=float))
    if values.ndim != 1 or not values.size or not ((values >= 0) & (values <= 1000)).all():
        raise ValueError(f"{name} must be one or more times in [0, 1000] seconds.")
    return values


def label_responses(correct: Array, rng: np.random.Generator) -> dict[str, Array]:
    """A stimulus of 0 or 1 at random, and the response that gives each outcome."""
    stimulus = rng.integers(2, size=correct.size)
    return {"stimulus": stimulus, "response": np.where(correct, stimulus, 1 - stimulus)}


@dataclass(frozen=True)
class DDM:
    """The drift-diffusion model. Bounds at ±`bound`, start at 0, noise σ = 0.1, times in seconds.

    Parameters
    ----------
    drift : evidence gained per second towards the right answer.
    bound : evidence needed to decide.
    non_decision : seconds spent on seeing and moving.
    subjective_drift : the drift the observer believes in, which sets confidence and nothing else.
        One number, a list, a dict of drift to weight, or a SciPy distribution. Default: the true drift.
    """

    drift: float = 0.12
    bound: float = 0.08
    non_decision: float = 0.35
    subjective_drift: Any = None

    def __post_init__(self) -> None:
        check_range("drift", self.drift, -MAX_DRIFT, MAX_DRIFT)
        check_range("bound", self.bound, MIN_BOUND, MAX_BOUND)
        check_range("non_decision", self.non_decision, 0, 60)
        if self.subjective_drift is not None:
            readout.belief_mixture(self.subjective_drift)

    @classmethod
    def from_package(cls, package: str, **parameters: float) -> "DDM":
        """From the parameters of "pyddm", "hssm", "hddm" or "rtdists", under that package's names."""
        return cls(*conventions.from_package(package, parameters))

    def to_package(self, package: str) -> dict[str, float]:
        """The same model as "pyddm", "hssm", "hddm" or "rtdists" writes it, with σ = 1."""
        return conventions.to_package(package, self.drift, self.bound, self.non_decision)

    @property
    def _scaled(self) -> tuple[float, float, float]:
        return self.drift / NOISE, self.bound / NOISE, float(self.non_decision)

    @property
    def _belief(self) -> Any:
        return abs(self.drift) if self.subjective_drift is None else self.subjective_drift

    @property
    def accuracy(self) -> float:
        return first_passage.accuracy(*self._scaled[:2])

    @property
    def mean_rt(self) -> float:
        drift, bound, non_decision = self._scaled
        return non_decision + (bound / drift * math.tanh(drift * bound) if drift else bound**2)

    def _at_times(self, fill: Any, rt: ArrayLike, correct: ArrayLike) -> Any:
        drift, bound, non_decision = self._scaled
        outcome = np.asarray(correct)
        if outcome.dtype != bool and not np.isin(outcome, (0, 1)).all():
            raise ValueError("correct must be True or False (or 1 or 0).")
        if outcome.ndim:
            return np.where(outcome, self._at_times(fill, rt, True), self._at_times(fill, rt, False))
        times = np.asarray(rt, dtype=float)
        out = np.empty(times.size)
        # A read-only array would make numba compile a second copy of the kernel.
        fill(np.require(times.ravel(), requirements="W"), drift if outcome else -drift, bound, non_decision, out)
        return out.reshape(times.shape) if times.ndim else float(out[0])

    def pdf(self, rt: ArrayLike, correct: ArrayLike = True) -> Any:
        """The density of that outcome at that time. Over both outcomes it integrates to 1."""
        return self._at_times(first_passage.fill_density, rt, correct)

    def cdf(self, rt: ArrayLike, correct: ArrayLike = True) -> Any:
        """The chance of that outcome by that time."""
        return self._at_times(first_passage.fill_distribution, rt, correct)

    def quantile(self, probability: ArrayLike) -> Any:
        """Quantiles of the response time, which are the same for correct responses and errors."""
        values = np.array(probability, dtype=float, order="C")
        if not ((values > 0) & (values < 1)).all():
            raise ValueError("probability must be in (0, 1).")
        sampling.to_quantiles(values.reshape(-1), *self._scaled)
        return values if values.ndim else float(values)

    def loglik(self, trials: pd.DataFrame, lapse: float | None = None, **options: Any) -> float:
        """The log-likelihood that `fit_ddm` maximises, with the shares of guesses and pauses that suit these trials.

        It takes that function's `lapse`, `deadline`, `rt_window` and `right_against_wrong`.
        """
        design = Design(trials, recording=Recording(lapse, **options))
        return loglik_at(design, np.array([self.bound, self.non_decision, self.drift]))

    def draw(self, n: int, rng: np.random.Generator, time_step: float | None = None) -> tuple[Array, Array]:
        """Response times and outcomes as arrays: exact, or by a random walk with this time step."""
        rt, correct = np.empty(n), np.empty(n, bool)
        fill: Any = sampling.fill_trials if time_step is None else walk.fill_walks
        settings = self._scaled if time_step is None else (*self._scaled, time_step)
        size = 1 << 18 if time_step is None else max(1, int(5e6 * time_step / (self.mean_rt + time_step)))
        jobs = [(slice(rows.start, rows.stop), new_stream(rng)) for rows in batches(n, size)]
        run_jobs(lambda job: fill(rt[job[0]], correct[job[0]], *settings, job[1]), jobs, "Simulating")
        return rt, correct

    def simulate(
        self,
        n: int,
        *,
        seed: Seed = None,
        confidence_rt: ArrayLike | None = None,
        method: str = "exact",
        time_step: float = walk.TIME_STEP,
    ) -> pd.DataFrame:
        """A table of `n` simulated trials.

        `confidence_rt` is a post-decision time, or a list to draw them from; it adds the final
        `evidence` for the choice and the `confidence`. `method="walk"` is the paper's random walk.
        """
        n = check_count("n", n, 1, MAX_TRIALS)
        check_choice("method", method, ("exact", "walk"))
        time_step = check_range("time_step", time_step, 1e-6, 0.1)
        rng = np.random.default_rng(seed)
        rt, correct = self.draw(n, rng, time_step if method == "walk" else None)
        columns = {"rt": rt, "correct": correct}
        if confidence_rt is not None:
            times = rng.choice(check_times("confidence_rt", confidence_rt), n)
            evidence = post_decision.draw_evidence(correct, self.drift, self.bound, times, rng)
            confidence = self.confidence(evidence, rt - self.non_decision + times)
            columns |= label_responses(correct, rng)
            columns |= {"confidence_rt": times, "evidence": evidence, "confidence": confidence}
        return pd.DataFrame({**columns, "simulated": np.ones(n, bool)}, copy=False)

    def paths(
        self, n: int, *, seed: Seed = None, confidence_rt: float = 0.0, time_step: float = walk.TIME_STEP
    ) -> pd.DataFrame:
        """Simulated random walks, a row per step. `time` starts with accumulation; up is the right answer."""
        time_step = check_range("time_step", time_step, 1e-6, 0.1)
        after = round(check_range("confidence_rt", confidence_rt, 0, 60) / time_step)
        steps = (self.mean_rt - self.non_decision) / time_step + after + 2
        n = check_count("n", n, 1, min(100_000, int(_MAX_PATH_POINTS / steps)))
        rng = np.random.default_rng(seed)
        traces = [walk.trace(*self._scaled[:2], time_step, after, new_stream(rng)) for _ in range(n)]
        lengths = np.array([trace.size for trace in traces])
        step = np.concatenate([np.arange(length) for length in lengths])
        columns = {
            "trial": np.arange(n).repeat(lengths),
            "time": step * time_step,
            "evidence": NOISE * np.concatenate(traces),
            "correct": np.repeat([trace[-1 - after] > 0 for trace in traces], lengths),
            "decided": step >= (lengths - 1 - after).repeat(lengths),
        }
        return pd.DataFrame({**columns, "simulated": True})

    def confidence(self, evidence: ArrayLike, time: ArrayLike = 0.0) -> Any:
        """The believed chance of being right, given `evidence` for the choice after `time` of accumulating."""
        values = readout.confidence(evidence, time, self._belief)
        return values if values.ndim else float(values)

    def expected_confidence(self, confidence_rt: ArrayLike) -> float:
        """Mean confidence, exactly, for a post-decision time or a list of equally likely ones."""
        drifts, _ = readout.belief_mixture(self._belief)
        if drifts.size > 1:
            raise ValueError("expected_confidence needs a single subjective_drift. Simulate a mixture instead.")
        times = check_times("confidence_rt", confidence_rt)
        evidence = post_decision.final_evidence(float(self.bound), np.array([self.drift], float), times)
        return float(post_decision.mean_confidence(evidence, drifts)[0, 0])

    def heatmap(self, max_time: float = 2.0, max_evidence: float = 0.25, size: int = 100) -> Result:
        """Confidence at each amount of evidence for the choice (rows) and time (columns)."""
        size = check_count("size", size, 2, 500)
        time = np.linspace(0, check_range("max_time", max_time, 0, 1000, open_low=True), size)
        evidence = np.linspace(-1, 1, size) * check_range("max_evidence", max_evidence, 0, 100, open_low=True)
        values = self.confidence(evidence[:, None], time)
        table = pd.DataFrame(values, pd.Index(evidence, name="evidence"), pd.Index(time, name="time"))
        tidy = pd.DataFrame(
            {"evidence": evidence.repeat(size), "time": np.tile(time, size), "confidence": values.ravel()}
        )
        return Result(
            title="Confidence heatmap", table=tidy, notes=[conventions.CONVENTION], draw=Drawing("heatmap", table)
        )
