"""Fetching Van Marcke et al.'s raw files, once, from the commits that were checked."""

import hashlib
import os
from pathlib import Path

import pooch

from toolkit.core.errors import DataError
from toolkit.core.progress import track
from toolkit.core.shipped import shipped

_HOST = "https://raw.githubusercontent.com/pledenmat"
URLS = {
    1: f"{_HOST}/ldc_paper/aeca90b8805b32df73be3d5c77d6f3c3ca6aba54/data/exp1/",
    2: f"{_HOST}/Prior-beliefs/7964df128ecbe4d1f6b50f136ac8299fabc7cc26/Data/Data_2/",
}
_TIMEOUT = 5


def registry(experiment: int) -> dict[str, str | None]:
    """File names in participant order, with their SHA-256. Experiment 2's hashes are not known."""
    if experiment == 2:
        return {f"selfconfidence1B_sub{number}.csv": None for number in range(1, 51)}
    lines = (shipped("data") / "van_marcke_exp1_sha256.txt").read_text().splitlines()
    return {line.split()[0]: line.split()[1] for line in lines}


def folder_for(experiment: int) -> Path:
    root = os.environ.get("CONFIDENCE_LAB_DATA") or pooch.os_cache("confidence-lab")
    return Path(root).expanduser() / f"van_marcke_exp{experiment}"


def is_downloaded(experiment: int) -> bool:
    """Whether that experiment's files are already on disk."""
    return all((folder_for(experiment) / name).is_file() for name in registry(experiment))


def _download(experiment: int, name: str, digest: str | None) -> None:
    folder, url = folder_for(experiment), URLS[experiment]
    try:
        files = pooch.create(folder, url, registry={name: digest})
        files.fetch(name, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT))
    except ValueError as error:
        raise DataError(f"The download of {name} does not match its recorded hash. Try another network.") from error
    except OSError as error:
        raise DataError(
            f"Experiment {experiment} is not in {folder}, and {name} could not be downloaded there "
            f"({type(error).__name__}). Connect to the internet and try again; or copy the 50 files from {url} "
            "to that folder (CONFIDENCE_LAB_DATA names its parent); or use simulated trials: "
            f"datasets.simulate_van_marcke({experiment}, seed=1)."
        ) from None


def fetch(experiment: int) -> list[Path]:
    files, folder = registry(experiment), folder_for(experiment)
    absent = [name for name in files if not (folder / name).is_file()]
    pooch.get_logger().setLevel("WARNING")  # the bar says it
    for name in track(absent, len(absent), "Downloading"):
        _download(experiment, name, files[name])
    for name, digest in files.items():
        if digest and hashlib.sha256((folder / name).read_bytes()).hexdigest() != digest:
            raise DataError(f"{folder / name} differs from the authors' file. Move it away to download it again.")
    return [folder / name for name in files]
