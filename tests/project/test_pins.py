from importlib.metadata import distributions

import pytest
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name


@pytest.mark.parametrize("python", ["3.11.0", "3.11.2", "3.12.0", "3.13.0", "3.14.0"])
def test_every_pin_allows_each_python_that_the_readme_offers(repository, python):
    lines = (repository / "constraints.txt").read_text().splitlines()
    pins = {canonicalize_name(name): version for name, _, version in (line.partition("==") for line in lines)}
    pinned = [found for found in distributions() if pins.get(canonicalize_name(found.name)) == found.version]
    refusing = [found.name for found in pinned if python not in SpecifierSet(found.metadata.get("Requires-Python", ""))]
    assert pinned and not refusing
