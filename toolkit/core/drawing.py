"""A chart that is not built, nor Altair imported, until someone asks to see it."""

from typing import Any

from toolkit import charts


class Drawing:
    """A call to one of `toolkit.charts`' functions, kept for later."""

    def __init__(self, chart: str, *arguments: Any, **options: Any) -> None:
        self.chart, self.arguments, self.options = chart, arguments, options

    def __call__(self) -> Any:
        return getattr(charts, self.chart)(*self.arguments, **self.options)
