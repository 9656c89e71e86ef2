"""Every scenario, from each module in this folder that has a `TITLE` and `SCENARIOS`."""

import importlib
import pkgutil

from scripts import calibration
from scripts.calibration.scenarios import Scenario


def sections() -> dict[str, list[Scenario]]:
    names = [module.name for module in pkgutil.iter_modules(calibration.__path__) if module.name != "__main__"]
    modules = [importlib.import_module(f"{calibration.__name__}.{name}") for name in names]
    return {module.TITLE: module.SCENARIOS for module in modules if hasattr(module, "SCENARIOS")}
