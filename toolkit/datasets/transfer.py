"""Getting files from a server that may be busy, and saying why when that fails."""

import math
from http import HTTPStatus
from pathlib import Path
from typing import Any

import pooch
import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader

from toolkit.core.progress import notice

_TIMEOUTS = (5, 15)  # seconds to connect, and to wait for more of an answer
_LONGEST_WAIT = 120  # seconds for one file, however long the server asks for
_BUSY_STATUSES = (408, 429, 500, 502, 503, 504)
_BUSY_RETRIES = 6  # after 0, 2, 4, 8, 16 and 32 seconds: long enough for a limit per minute to lapse
_JITTER = 2  # seconds, so that a class does not come back all at once
_BROKEN_RETRIES = 2  # few, so that someone who is offline hears so at once


class TransferError(Exception):
    """The message is the cause and its remedy, as whole sentences."""


class _PatientRetry(Retry):
    """Says that it is waiting, and gives up rather than wait too long or return before it was asked to."""

    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        try:
            return super().get_retry_after(response)
        except InvalidHeader:
            return None

    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        asked = None if response is None else self.get_retry_after(response)
        if response is not None and asked and asked * len(self.history) > _LONGEST_WAIT:
            raise TransferError(_refusal(response.status, f"in {math.ceil(asked / 60)} min"))
        with notice("The server did not send the file. Waiting to try again."):
            super().sleep(response)


def _refusal(status: int, when: str = "in a few minutes") -> str:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return (
            f"The server is limiting requests from your network (HTTP {status}), "
            f"as happens when a class shares one address. Try again {when}."
        )
    if status in _BUSY_STATUSES:
        return f"The server is busy or out of order (HTTP {status}). Try again {when}."
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return f"The server no longer has that file (HTTP {status}). Ask someone who has the files for a copy."
    return f"The server, or a filter on your network, refused the request (HTTP {status}). Try another network."


def _unreachable(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return (
            "No secure connection could be made. If your network has a login page, sign in; "
            "if it has its own certificate, name that file in REQUESTS_CA_BUNDLE."
        )
    if isinstance(error, requests.exceptions.ProxyError):
        return "The proxy could not be reached, or refused the connection. Check HTTPS_PROXY."
    return "The server could not be reached, or did not answer. Check your internet connection and try again."


class Downloader(requests.Session):
    """One connection for many files. urllib3 retries a request that fails, and pooch a file that arrives damaged."""

    def __init__(self) -> None:
        super().__init__()
        retry = _PatientRetry(
            total=_BUSY_RETRIES,
            connect=_BROKEN_RETRIES,
            read=_BROKEN_RETRIES,
            other=_BROKEN_RETRIES,
            status_forcelist=_BUSY_STATUSES,
            backoff_factor=1,
            backoff_jitter=_JITTER,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(max_retries=retry))

    def save(self, base_url: str, name: str, digest: str | None, folder: Path) -> None:
        """The file appears in the folder whole and with that SHA-256, or not at all."""
        pooch.get_logger().setLevel("WARNING")
        files = pooch.create(folder, base_url, registry={name: digest}, retry_if_failed=_BROKEN_RETRIES)
        try:
            files.fetch(name, downloader=self._stream)
        except requests.RequestException as error:
            raise TransferError("The connection kept breaking off in the middle of the file. Try again.") from error
        except ValueError as error:
            raise TransferError("What arrived does not match its recorded hash. Try another network.") from error
        except OSError as error:
            raise TransferError(
                f"The folder cannot be written to ({error.strerror or 'Permission denied'}). "
                "Make room there, or name another in CONFIDENCE_LAB_DATA."
            ) from error

    def _stream(self, url: str, draft: str, _: Any) -> None:
        try:
            response = self.get(url, timeout=_TIMEOUTS, stream=True)
        except requests.RequestException as error:
            raise TransferError(_unreachable(error)) from error
        with response:
            if response.status_code != HTTPStatus.OK:
                raise TransferError(_refusal(response.status_code))
            # Not every file has a hash to catch this.
            if "html" in response.headers.get("Content-Type", "") or not response.content:
                raise TransferError("A web page or nothing came instead. If your network has a login page, sign in.")
            Path(draft).unlink()  # pooch makes it private, and a class may share the folder
            Path(draft).write_bytes(response.content)
