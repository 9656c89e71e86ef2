"""Student versions of the assignments, made from their nbgrader sources."""

from pathlib import Path

import nbformat

from toolkit.core.saving import write_new
from toolkit.core.shipped import shipped

ID_CELL = "student-id"


def sources(folder: Path | None = None) -> dict[str, Path]:
    """By name, in nbgrader's layout: NAME/NAME.ipynb."""
    found = {path.stem: path for path in sorted((folder or shipped("assignments") / "source").glob("[!.]*/*.ipynb"))}
    if not found:
        raise ValueError(f"{folder} holds no assignments. Each should be NAME/NAME.ipynb inside it.")
    return found


def student_version(source: Path) -> nbformat.NotebookNode:
    """Without solutions, hidden tests or marking notes."""
    try:
        from nbgrader import preprocessors
    except ImportError:
        raise ValueError("Making student versions needs nbgrader: install the 'instructor' extra.") from None
    notebook, resources = nbformat.read(source, as_version=4), {"nbgrader": {"assignment": source.stem}}
    steps = (
        "LockCells",
        "ClearSolutions",
        "ClearOutput",
        "CheckCellMetadata",
        "ClearHiddenTests",
        "ClearMarkScheme",
        "ComputeChecksums",
    )
    for step in steps:
        notebook, resources = getattr(preprocessors, step)().preprocess(notebook, resources)
    for cell in notebook.cells:
        if cell.get("id") == ID_CELL:
            cell.source = 'STUDENT_ID = ""  # type your own between the quotes'
    return notebook


def release(folder: Path, source_folder: Path | None = None, overwrite: bool = False) -> list[Path]:
    notebooks = {
        folder / path.name: nbformat.writes(student_version(path)).encode() for path in sources(source_folder).values()
    }
    write_new(notebooks, overwrite)
    return list(notebooks)
