"""Whether Markov chains agree, and how much they know. Draws have one row per chain."""

import numpy as np

from toolkit.core.types import Array


def _halves(draws: Array) -> Array:
    """Splitting each chain in two makes a drifting chain disagree with itself."""
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]])


def _variances(draws: Array) -> tuple[float, float]:
    within = draws.var(axis=1, ddof=1).mean()
    return within, within * (1 - 1 / draws.shape[1]) + draws.mean(axis=1).var(ddof=1)


def r_hat(draws: Array) -> float:
    """Gelman and Rubin's split R-hat: 1 when the chains are indistinguishable."""
    within, overall = _variances(_halves(draws))
    return float(np.sqrt(overall / within)) if within > 0 else np.inf


def effective_sample_size(draws: Array) -> float:
    """How many independent draws would pin the mean down as well (Geyer's initial monotone sequence)."""
    draws = _halves(draws)
    within, overall = _variances(draws)
    if within == 0:
        return 1.0
    length = draws.shape[1]
    spectrum = np.abs(np.fft.rfft(draws - draws.mean(axis=1, keepdims=True), 2 * length)) ** 2
    covariance = np.fft.irfft(spectrum.mean(axis=0))[: length - length % 2] / (length - 1)
    pairs = (1 - (within - covariance) / overall).reshape(-1, 2).sum(axis=1)
    correlation_time = 2 * np.minimum.accumulate(pairs).clip(min=0).sum() - 1
    return float(draws.size / max(correlation_time, 1 / np.log10(draws.size)))
