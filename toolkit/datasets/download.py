"""Fetching Van Marcke et al.'s raw files, once, from the commits that were checked."""

import hashlib
import os
from pathlib import Path

import platformdirs

from toolkit.core.errors import DataError
from toolkit.core.progress import track
from toolkit.core.shipped import shipped

_HOST = "https://raw.githubusercontent.com/pledenmat"
URLS = {
    1: f"{_HOST}/ldc_paper/aeca90b8805b32df73be3d5c77d6f3c3ca6aba54/data/exp1/",
    2: f"{_HOST}/Prior-beliefs/7964df128ecbe4d1f6b50f136ac8299fabc7cc26/Data/Data_2/",
}


def registry(experiment: int) -> dict[str, str | None]:
    """File names in participant order, with their SHA-256. Experiment 2's hashes are not known."""
    if experiment == 2:
        return {f"selfconfidence1B_sub{number}.csv": None for number in range(1, 51)}
    lines = (shipped("data") / "van_marcke_exp1_sha256.txt").read_text().splitlines()
    return {line.split()[0]: line.split()[1] for line in lines}


def folder_for(experiment: int) -> Path:
    root = os.environ.get("CONFIDENCE_LAB_DATA") or platformdirs.user_cache_path("confidence-lab")
    return Path(root).expanduser() / f"van_marcke_exp{experiment}"


def is_downloaded(experiment: int) -> bool:
    """Whether that experiment's files are already on disk."""
    return all((folder_for(experiment) / name).is_file() for name in registry(experiment))


def _failure(experiment: int, name: str, cause: str) -> DataError:
    files, folder = registry(experiment), folder_for(experiment)
    n_saved = sum((folder / other).is_file() for other in files)
    progress = f"{n_saved} of the {len(files)} files are saved, and will not be fetched again. " if n_saved else ""
    return DataError(
        f"Experiment {experiment}'s {name} could not be downloaded to {folder}. {cause} {progress}"
        f"You can also copy the files to that folder from another computer or from {URLS[experiment]} "
        "(CONFIDENCE_LAB_DATA names the folder's parent), or use simulated trials: "
        f"datasets.simulate_van_marcke({experiment}, seed=1)."
    )


def _download(experiment: int, absent: dict[str, str | None]) -> None:
    if os.environ.get("CONFIDENCE_LAB_OFFLINE"):
        raise _failure(experiment, next(iter(absent)), "CONFIDENCE_LAB_OFFLINE is set. Unset it to allow downloads.")
    from toolkit.datasets.transfer import Downloader, TransferError  # slow to import, and seldom needed

    with Downloader() as downloader:
        for name, digest in track(absent.items(), len(absent), "Downloading"):
            try:
                downloader.save(URLS[experiment], name, digest, folder_for(experiment))
            except TransferError as error:
                raise _failure(experiment, name, str(error)) from None


def fetch(experiment: int) -> list[Path]:
    """The paths of that experiment's files, after downloading those that are not on disk."""
    files, folder = registry(experiment), folder_for(experiment)
    absent = {name: digest for name, digest in files.items() if not (folder / name).is_file()}
    if absent:
        _download(experiment, absent)
    for name, digest in files.items():
        if digest and hashlib.sha256((folder / name).read_bytes()).hexdigest() != digest:
            raise DataError(f"{folder / name} differs from the authors' file. Move it away to download it again.")
    return [folder / name for name in files]
