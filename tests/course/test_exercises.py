import re

import nbformat
import pytest

import toolkit as tk
from toolkit.course.exercises import bank


@pytest.mark.parametrize("key", bank())
def test_the_solution_passes_and_blanks_and_mistakes_do_not(key):
    exercise = bank()[key]
    assert tk.check(key, exercise.answer_from(exercise.solution)).status == "right"
    assert tk.check(key, ...).status == "blank"
    assert tk.check(key, object()).status == "wrong"
    assert exercise.mistakes and exercise.hint and exercise.explanation
    for code, advice in exercise.mistakes.items():
        feedback = tk.check(key, exercise.answer_from(code))
        assert (feedback.status, feedback.message) == ("wrong", advice)


def test_a_function_that_fails_or_returns_nothing_gets_a_sentence():
    assert "ZeroDivisionError" in tk.check("log-odds", lambda p: 1 / 0).message
    assert tk.check("log-odds", lambda p: ...).status == "blank"
    assert tk.check("log-odds", lambda p: None)._repr_html_().count("<details>") == 2


def test_every_lesson_has_its_parts_and_every_exercise_a_place(repository):
    placed = []
    for path in sorted((repository / "notebooks").glob("*.ipynb")):
        cells = nbformat.read(path, as_version=4).cells
        code = [cell for cell in cells if cell.cell_type == "code"]
        text = "\n".join(cell.source for cell in cells)
        assert all(cell.execution_count for cell in code), f"{path.name}: nbval skips cells that were not run"
        for part in ("**The puzzle.**", "**After this lesson you can**", "**Time:**", "**Predict, then", "## Summary"):
            assert part in text, (path.name, part)
        stills = [
            output.data
            for cell in code
            for output in cell.outputs
            if "widget>" in output.get("data", {}).get("text/plain", "")
        ]
        assert stills and all("image/png" in data for data in stills)
        checks = [
            (found, cell) for cell in code for found in re.findall(r'tk\.check\("([\w-]+)", (\w+)\)', cell.source)
        ]
        assert len(checks) >= 3
        for (key, name), cell in checks:
            assert bank()[key].name == name
            assert cell.outputs[-1].data["text/plain"].startswith("Not answered yet")
            placed.append(key)
    assert sorted(placed) == sorted(bank()) and len(placed) >= 40
