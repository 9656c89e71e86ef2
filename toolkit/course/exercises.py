"""Exercises that answer back. Each is written once, in `exercise_bank/`, with its solution and common mistakes."""

import functools
import tomllib
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import toolkit
from toolkit.core.checks import check_choice

_BANK = Path(__file__).parent / "exercise_bank"
_LOOKS = {
    "blank": ("#999999", "Not answered yet."),
    "right": ("#009E73", "✓ Right."),
    "wrong": ("#E69F00", "✗ Not yet."),
}


@dataclass(frozen=True)
class Exercise:
    """`solution` and each key of `mistakes` are code that defines `name`, or for a concept question a letter.

    `expected` computes the right value by another route. `probe` turns a function into values to compare.
    """

    solution: str
    explanation: str
    hint: str
    mistakes: dict[str, str]
    name: str = "choice"
    expected: str | None = None
    probe: str = "answer"
    tolerance: float = field(default=1e-6)

    def answer_from(self, code: str) -> Any:
        if self.expected is None:
            return code
        namespace = _namespace()
        exec(code, namespace)
        return namespace[self.name]

    def values(self, answer: Any) -> Any:
        return eval(self.probe, _namespace() | {"answer": answer})

    def agree(self, given: Any, target: Any) -> bool:
        try:
            given, target = np.squeeze(np.asarray(given, float)), np.squeeze(np.asarray(target, float))
        except (TypeError, ValueError):
            return False
        return given.shape == target.shape and bool(np.allclose(given, target, rtol=0, atol=self.tolerance))


def _namespace() -> dict[str, Any]:
    return {"np": np, "pd": pd, "tk": toolkit}


@functools.cache
def bank() -> dict[str, Exercise]:
    files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(_BANK.glob("*.toml")))
    return {key: Exercise(**fields) for file in files for key, fields in file.items()}


@dataclass(repr=False)
class Feedback:
    """`status` is "blank", "right" or "wrong"."""

    exercise: Exercise
    status: str
    message: str = ""

    def __repr__(self) -> str:
        return f"{_LOOKS[self.status][1]} {self.message}".strip()

    def _repr_html_(self) -> str:
        exercise = self.exercise
        shown = exercise.solution.strip() if exercise.expected else f'choice = "{exercise.solution}"'
        solution = f"<pre><code>{escape(shown)}</code></pre><p>{escape(exercise.explanation)}</p>"
        folds = {"Hint": f"<p>{escape(exercise.hint)}</p>", "Worked solution": solution}
        folded = "".join(f"<details><summary>{title}</summary>{body}</details>" for title, body in folds.items())
        style = f"border-left: 4px solid {_LOOKS[self.status][0]}; padding-left: 10px"
        return f'<div style="{style}"><p>{escape(repr(self))}</p>{folded}</div>'


def _is_blank(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_blank, value))
    return value is ... or value is None or (isinstance(value, str) and not value.strip(". "))


def _judge_choice(exercise: Exercise, answer: Any) -> tuple[str, str]:
    letter = str(answer).strip(" ().").lower()
    if letter == exercise.solution:
        return "right", exercise.explanation
    letters = ", ".join(f'"{option}"' for option in sorted([exercise.solution, *exercise.mistakes]))
    return "wrong", exercise.mistakes.get(letter, f"Answer with one letter in quotes: {letters}.")


def _judge_code(exercise: Exercise, answer: Any) -> tuple[str, str]:
    try:
        given = exercise.values(answer)
    except Exception as error:  # the student's own code, which may fail in any way
        return "wrong", f"Trying your answer raised {type(error).__name__}: {error}"
    if _is_blank(given):
        return "blank", "Replace the ... with your answer, and make sure that a function returns it."
    expected = eval(str(exercise.expected), _namespace())
    if exercise.agree(given, expected):
        return "right", exercise.explanation
    for code, advice in exercise.mistakes.items():
        if exercise.agree(given, exercise.values(exercise.answer_from(code))):
            return "wrong", advice
    if np.ndim(expected) == 0 and not isinstance(given, int | float | np.number):
        return "wrong", f"This should be a single number, but it is a {type(given).__name__}."
    return "wrong", f"That is not the value we get. {exercise.hint}"


def check(exercise: str, answer: Any) -> Feedback:
    """Feedback on an answer to one of the lessons' exercises, with a folded hint and solution."""
    check_choice("exercise", exercise, bank())
    found = bank()[exercise]
    if _is_blank(answer):
        return Feedback(found, "blank", "Replace the ... with your answer.")
    return Feedback(found, *(_judge_choice if found.expected is None else _judge_code)(found, answer))
