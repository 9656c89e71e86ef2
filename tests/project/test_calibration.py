import numpy as np
import pytest

from scripts.calibration.catalogue import sections
from scripts.calibration.scenarios import COVERAGE, FALSE_ALARMS, Scenario, relative_bias

SCENARIOS = [scenario for scenarios in sections().values() for scenario in scenarios]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: f"{scenario.analysis}: {scenario.data}")
def test_the_quick_form_holds(scenario):
    assert [finding for finding in scenario.run(scenario.quick) if not finding.holds] == []


@pytest.mark.parametrize(
    ("standard", "values"),
    [
        (FALSE_ALARMS, np.arange(100) < 18),
        (COVERAGE, np.arange(100) < 80),
        (relative_bias(0.04), np.linspace(-0.3, 0.04, 100)),
        (relative_bias(0.04), [0.0, 0.01, np.nan]),
    ],
)
def test_a_bad_analysis_fails(standard, values):
    scenario = Scenario("bad", "any", lambda rng, count: {"measure": values}, {"measure": standard}, 100, 100)
    assert not scenario.run(100)[0].holds
