"""Altair, imported without a second's delay.

Altair imports jsonschema, which builds a parser for internationalised links if that optional package
is installed, as it is beside JupyterLab. No chart needs it.
"""

import sys
from typing import Any

_hidden: dict[str, Any] = {} if "rfc3987_syntax" in sys.modules else {"rfc3987_syntax": None}
sys.modules.update(_hidden)
try:
    import altair as alt
finally:
    for name in _hidden:
        del sys.modules[name]

__all__ = ["alt"]
