"""What every widget shares: its scripts, a still picture, and closing when its cell is run again."""

from pathlib import Path
from typing import Any

import anywidget
from IPython import get_ipython

from toolkit.charts.theme import still

_STATIC = Path(__file__).parent / "static"
_by_cell: dict[str, tuple[str, list["LabWidget"]]] = {}


def script(*names: str) -> str:
    """Files from `static`, joined. A widget's script is one module with no imports, so it needs no server."""
    return "\n".join((_STATIC / name).read_text(encoding="utf-8") for name in ("dom.js", *names))


class LabWidget(anywidget.AnyWidget):
    _css = (_STATIC / "lab.css").read_text(encoding="utf-8")

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(lambda _, content, buffers: self.receive(content, buffers))
        self._replace_earlier_run()

    def receive(self, message: dict[str, Any], buffers: list[Any]) -> None:
        """Handle a message from the browser."""
        raise NotImplementedError

    def still_spec(self) -> dict[str, Any]:
        """The Vega-Lite chart that stands in where widgets cannot run, such as on GitHub."""
        raise NotImplementedError

    def _replace_earlier_run(self) -> None:
        """Jupyter keeps a widget alive after its output is gone, in the kernel and in the page."""
        request = getattr(get_ipython(), "parent_header", None) or {}
        cell, run = request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")
        if cell is None:
            return
        earlier_run, widgets = _by_cell.get(cell, (run, []))
        if earlier_run != run:
            for widget in widgets:
                widget.retire()
            widgets = []
        _by_cell[cell] = (run, [*widgets, self])

    def retire(self) -> None:
        """Close, and let go of the data: Jupyter's history of outputs still refers to this object."""
        self.layout.close()
        self.close()
        self._trait_values.clear()
        for name in [name for name in vars(self) if not name.startswith("_")]:
            delattr(self, name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} widget>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        live = super()._repr_mimebundle_(**options)
        picture, metadata = still(self.still_spec())
        return picture | (live[0] if live else {}) | {"text/plain": repr(self)}, metadata
