"""Rewrite docs/calibration.md. Given part of an analysis's name, print its rows and write nothing."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from scripts.calibration.catalogue import sections
from scripts.calibration.scenarios import Finding, Scenario

PAGE = Path(__file__).parents[2] / "docs" / "calibration.md"
_HEADER = ["| Analysis | Simulated data | Studies | Measure | Found | Allowed |", "|---|---|---|---|---|---|"]


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _cells(finding: Finding) -> str:
    standard = finding.standard
    scale, digits, unit = (100, 1, "%") if standard.as_percent else (1, 3, "")
    found = f"{round(scale * finding.mean, digits) + 0.0:.{digits}f} ± {scale * finding.se:.{digits}f}{unit}"
    allowed = f"{scale * standard.low:g} to {scale * standard.high:g}{unit}"
    if not finding.holds:
        found = f"**{found}: fails**"
    return f"{_capitalised(finding.measure)} | {found} | {allowed}".replace("| -", "| −")


def _rows(scenario: Scenario) -> list[str]:
    first, *others = scenario.run(scenario.full)
    lead = f"| `{scenario.analysis}` | {_capitalised(scenario.data)} | {scenario.full:,} | {_cells(first)} |"
    return [lead, *(f"| | | | {_cells(finding)} |" for finding in others)]


def _rows_at(title: str, position: int) -> list[str]:
    """By position, as a scenario's functions cannot be sent to another process."""
    return _rows(sections()[title][position])


def write_page() -> None:
    lines = [Path(__file__).with_name("preface.md").read_text("utf-8").rstrip()]
    with ProcessPoolExecutor() as pool:
        started = {
            title: [pool.submit(_rows_at, title, position) for position in range(len(scenarios))]
            for title, scenarios in sections().items()
        }
        for title, futures in started.items():
            lines += ["", f"## {title}", "", *_HEADER, *(row for future in futures for row in future.result())]
    PAGE.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    os.environ["CONFIDENCE_LAB_QUIET"] = "1"
    if len(sys.argv) == 1:
        write_page()
    else:
        for scenarios in sections().values():
            for scenario in scenarios:
                if sys.argv[1] in f"{scenario.analysis}: {scenario.data}":
                    print(*_rows(scenario), sep="\n", flush=True)
