"""The Rasch model's marginal likelihood with a guessing floor, over normal abilities."""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.types import Array

_TAIL = 6.5  # standard deviations of ability
_SMOOTH_STEP = 0.85  # in the narrowest posterior's standard deviations
_LOGISTIC_STEP = 0.75  # in units of ability
_NEGLIGIBLE = 100.0  # log weights this far below a person's peak would only slow the sums
_POLYNOMIALS = 4  # over one person's posterior, an item's curve is all but a polynomial of this degree
_BLOCK_CELLS = 400_000  # answers handled at once


class _Items(NamedTuple):
    """A row per item and a column per ability. Slopes and bends are in the advantage, ability − difficulty."""

    log_wrong: Array
    known: Array  # the chance of knowing the answer; minus it is the slope of log_wrong
    log_luck: Array  # what guessing adds to the log odds of a right answer
    lucky: Array  # the chance that a right answer was a guess; minus it is the slope of log_luck


def _items(advantage: Array, guess: float) -> _Items:
    log_unknown = -np.logaddexp(0, advantage)
    luck = guess * np.exp(-np.maximum(advantage, -_NEGLIGIBLE))
    log_miss = math.log1p(-guess)
    return _Items(log_unknown + log_miss, np.exp(advantage + log_unknown), np.log1p(luck) - log_miss, luck / (1 + luck))


def _polynomials(z: Array, posterior: Array) -> list[Array]:
    """Each person's posterior times the polynomials that are orthonormal under it, from degree 1 (Stieltjes)."""
    previous, current, weighted = np.zeros_like(posterior), np.ones_like(posterior), [posterior]
    size = np.zeros((len(posterior), 1))
    for _ in range(_POLYNOMIALS):
        centre = (weighted[-1] * current) @ z
        following = (z - centre[:, None]) * current - size * previous
        size = np.sqrt(np.einsum("pk,pk,pk->p", posterior, following, following) + 1e-200)[:, None]
        previous, current = current, following / size
        weighted.append(posterior * current)
    return weighted[1:]


class RaschLikelihood:
    """People with the same answers are counted together; without guessing, so are all with the same items and total."""

    def __init__(self, right: Array, seen: Array, guess: float) -> None:
        total = right.sum(axis=1)
        answers = np.packbits(right, axis=1) if guess else np.column_stack([total // 256, total % 256])
        keys = np.column_stack([np.packbits(seen, axis=1), answers]).astype(np.uint8, order="C")
        _, first, self.count = np.unique(keys.view(f"V{keys.shape[1]}"), return_index=True, return_counts=True)
        self.right, self.seen, self.item_totals, self.guess = right[first], seen[first], right.sum(axis=0), guess
        self.longest = int(self.seen.sum(axis=1).max())

    def _abilities(self, ability_sd: float) -> Array:
        """In standard deviations."""
        step = min(_SMOOTH_STEP / math.sqrt(1 + ability_sd**2 * self.longest / 4), _LOGISTIC_STEP / max(ability_sd, 1))
        count = math.ceil(_TAIL / step)
        return step * np.arange(-count, count + 1)

    def __call__(self, point: Array, gradient: Array, hessian: Array) -> float:
        """The log-likelihood at (difficulties, ability SD), with Louis' observed information."""
        z = self._abilities(point[-1])
        items = _items(point[-1] * z - point[:-1, None], self.guess)
        gradient[:], hessian[:] = np.append(-self.item_totals, 0), 0.0
        loglik, rows = -float(self.item_totals @ point[:-1]), _BLOCK_CELLS // max(items.known.shape)
        for start in range(0, self.count.size, rows):
            loglik += self._add_people(slice(start, start + rows), z, point[-1], items, gradient, hessian)
        return loglik

    def _add_people(
        self, block: slice, z: Array, ability_sd: float, items: _Items, gradient: Array, hessian: Array
    ) -> float:
        right, seen, count = self.right[block].astype(float), self.seen[block].astype(float), self.count[block]
        total = right.sum(axis=1, keepdims=True)
        # Each is a set of answers, with the log chance that they add and its slope in difficulty.
        terms = [(seen, items.log_wrong, items.known)]
        if self.guess:
            terms.append((right, items.log_luck, items.lucky))
        log_prior = -0.5 * z**2 - np.logaddexp.reduce(-0.5 * z**2)
        joint = log_prior + total * (ability_sd * z) + sum(answers @ log_chance for answers, log_chance, _ in terms)
        peak = joint.max(axis=1, keepdims=True)
        posterior = np.exp(np.maximum(joint - peak, -_NEGLIGIBLE))
        mass = posterior.sum(axis=1, keepdims=True)
        posterior /= mass
        by_sd = z * (total - sum(answers @ slope for answers, _, slope in terms))

        def slopes(weights: Array) -> Array:
            by_difficulty = sum(answers * (weights @ slope.T) for answers, _, slope in terms)
            return np.column_stack([by_difficulty, np.einsum("pk,pk->p", weights, by_sd)])

        gradient += count @ slopes(posterior)
        # The slopes' posterior covariance, as a few outer products a person and not one for every ability.
        for weights in _polynomials(z, posterior):
            component = slopes(weights) * np.sqrt(count)[:, None]
            hessian += component.T @ component
        people = count[:, None] * posterior
        bend = (seen.T @ people) * items.known * (1 - items.known)
        if self.guess:
            bend -= (right.T @ people) * items.lucky * (1 - items.lucky)
        hessian[np.diag_indices(len(bend))] -= bend.sum(axis=1)
        hessian[-1, :-1] += bend @ z
        hessian[:-1, -1] += bend @ z
        hessian[-1, -1] -= bend.sum(axis=0) @ z**2
        return float(count @ (peak + np.log(mass))[:, 0])
