"""This toolkit's parameter convention, and conversion to and from other packages'."""

from toolkit.core.checks import check_choice

NOISE = 0.1
CONVENTION = "Bounds at ±bound, start at 0, noise σ = 0.1, times in seconds."

# Each uses σ = 1. Its names for drift, bound and non-decision time; how many of our bounds make its one.
_PACKAGES = {
    "pyddm": (("drift", "bound", "nondecision"), 1),
    "hssm": (("v", "a", "t"), 1),
    "hddm": (("v", "a", "t"), 2),
    "rtdists": (("v", "a", "t0"), 2),
}


def to_package(package: str, drift: float, bound: float, non_decision: float) -> dict[str, float]:
    check_choice("package", package, _PACKAGES)
    names, span = _PACKAGES[package]
    values = (drift / NOISE, span * bound / NOISE, non_decision)
    return {name: round(value, 14) for name, value in zip(names, values, strict=True)}


def from_package(package: str, parameters: dict[str, float]) -> tuple[float, float, float]:
    check_choice("package", package, _PACKAGES)
    names, span = _PACKAGES[package]
    if set(parameters) != set(names):
        raise ValueError(f"For {package}, give exactly {', '.join(names)}; got {', '.join(parameters)}.")
    drift, bound, non_decision = (parameters[name] for name in names)
    return drift * NOISE, bound * NOISE / span, non_decision
