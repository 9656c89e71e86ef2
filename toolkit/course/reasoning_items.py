"""Five-option reasoning items, each built around its answer so that the key cannot be wrong."""

from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import NamedTuple

_COLOURS = ("red", "blue", "green", "white", "black")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_PLACES = ("first", "second", "third", "fourth", "last")


class Item(NamedTuple):
    rule: str
    question: str
    options: list[str]
    answer: str


def _around(answer: int, rng: Random) -> list[str]:
    """Five consecutive numbers, with the answer equally likely to be any of them."""
    lowest = answer - rng.randrange(5)
    return [str(lowest + k) for k in range(5)]


def _race(level: int, rng: Random) -> Item:
    order = rng.sample(_COLOURS, 5)
    clues = [
        f"{later.capitalize()} finished after {earlier}."
        if level and rng.random() < 0.5
        else f"{earlier.capitalize()} finished before {later}."
        for earlier, later in pairwise(order)
    ]
    rng.shuffle(clues)
    place = rng.choice((0, 4) if level < 2 else (1, 2, 3))
    return Item(
        "race",
        f"Five boats raced. {' '.join(clues)}\nWhich boat finished {_PLACES[place]}?",
        list(_COLOURS),
        order[place],
    )


def _weekday(level: int, rng: Random) -> Item:
    today, back, ahead = (rng.randrange(7), rng.randint(2, 4 + 5 * level), rng.randint(2 + 12 * level, 6 + 30 * level))
    answer = _DAYS[(today + ahead) % 7]
    kept = {answer, *rng.sample([day for day in _DAYS if day != answer], 4)}
    question = f"{back} days ago it was {_DAYS[(today - back) % 7]}.\nWhat day will it be {ahead} days from today?"
    return Item("weekday", question, [day for day in _DAYS if day in kept], answer)


def _overlap(level: int, rng: Random) -> Item:
    both, only_sing, only_dance, neither = (rng.randint(5, 9 + 9 * level) for _ in range(4))
    facts = (
        f"Of {both + only_sing + only_dance + neither} people, {both + only_sing} sing, "
        f"{both + only_dance} dance and {neither} do neither."
    )
    asked, answer = ("both sing and dance", both) if level < 2 else ("sing but do not dance", only_sing)
    return Item("overlap", f"{facts}\nHow many {asked}?", _around(answer, rng), str(answer))


def _swaps(level: int, rng: Random) -> Item:
    cups, moves = rng.sample(_COLOURS, 5), []
    start = ", ".join(cups)
    for _ in range(3 + 2 * level):
        one, other = sorted(rng.sample(range(5), 2))
        cups[one], cups[other] = cups[other], cups[one]
        moves.append(f"{one + 1} and {other + 1}")
    place = rng.choice((one, other))
    question = f"Cups stand in places 1 to 5: {start}. You swap the cups in places {'; then '.join(moves)}."
    return Item("swaps", f"{question}\nWhich cup is now in place {place + 1}?", list(_COLOURS), cups[place])


def _signs(level: int, rng: Random) -> Item:
    """Each sign speaks of signs whose truth is already settled, so there is exactly one solution."""
    letters, n_true = rng.sample("ABCD", 4), rng.randrange(5)
    truth = rng.sample([True] * n_true + [False] * (4 - n_true), 4)
    number = rng.randint(2, 9)
    claims = [f"{number} is {'even' if truth[0] == (number % 2 == 0) else 'odd'}"]
    for k in range(1, 4):
        if k > 1 and level > 4 - k:
            one, other = rng.sample(range(k), 2)
            alike = truth[k] == (truth[one] == truth[other])
            verdict = "are both true or both false" if alike else "differ: one is true and one is false"
            claims.append(f"{letters[one]} and {letters[other]} {verdict}")
        else:
            about = k - 1 if level else 0
            claims.append(f"{letters[about]} is {'true' if truth[k] == truth[about] else 'false'}")
    lines = [f"Sign {letter} says: {claim}." for letter, claim in sorted(zip(letters, claims, strict=True))]
    question = "\n".join(["Each of four signs is either true or false.", *lines, "How many signs are true?"])
    return Item("signs", question, list("01234"), str(n_true))


_RULES: tuple[Callable[[int, Random], Item], ...] = (_race, _weekday, _overlap, _swaps, _signs)
N_ITEMS, N_OPTIONS = 4 * len(_RULES), 5


def reasoning_items(rng: Random) -> list[Item]:
    """Every rule at four levels of difficulty, shuffled."""
    items = [rule(level, rng) for rule in _RULES for level in range(4)]
    return rng.sample(items, len(items))
