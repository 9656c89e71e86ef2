"""Code that a person can paste to repeat what a widget or a report did."""

from typing import Any


def call_text(function: str, *arguments: str, **options: Any) -> str:
    """Source code for a call. `arguments` are code already; options that are None are left out."""
    given = [f"{name}={value!r}" for name, value in options.items() if value is not None]
    return f"tk.{function}({', '.join([*arguments, *given])})"
