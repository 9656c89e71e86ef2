"""Writing files without destroying any."""

from pathlib import Path


def write_new(contents: dict[Path, bytes], overwrite: bool) -> None:
    """Write all of the files or, if one would replace something different, none."""
    for path, content in contents.items():
        if not overwrite and path.exists() and path.read_bytes() != content:
            raise FileExistsError(f"{path} exists already. Choose another name, or allow it with overwrite.")
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
