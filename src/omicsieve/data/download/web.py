"""Talking to a service: retries, resumed transfers, and web pages served in place of data."""

import gzip
import logging
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

import requests
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential
from urllib3.exceptions import HTTPError as BrokenTransfer

from omicsieve.core.errors import InputError

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.5
_TIMEOUT_SECONDS = (10, 120)
_PROGRESS_SECONDS = 10
_BUSY = {408, 429, 500, 502, 503, 504}
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|!--)", re.I)
NO_INTERNET = (
    'Where there is no internet, run "omicsieve fetch my.yaml --to DIR" on another machine, '
    "and set OMICSIEVE_MIRROR to a copy of DIR."
)

_log = logging.getLogger(__name__)
T = TypeVar("T")


class DownloadError(InputError):
    """A file could not be had."""


class NotServed(DownloadError):
    """The service answered that it has no such open file."""


class _TryAgain(Exception):
    pass


_PASSING_FAULTS = (_TryAgain, requests.RequestException, BrokenTransfer)


def ask(address: str, *, query: dict[str, str] | None = None, body: Any = None) -> bytes:
    """Return a short reply. A `body` is posted as JSON."""

    def attempt() -> bytes:
        method = "GET" if body is None else "POST"
        with _request(method, address, params=query, json=body) as response:
            _check_status(response, address)
            return response.content

    return _with_retries(attempt, address)


def transfer(address: str, target: Path, partial: Path) -> None:
    """Download to `target`. `partial` holds what has arrived, and outlives a failed run."""
    version = partial.with_name(f"{partial.name}-version")

    def attempt() -> None:
        _continue_transfer(address, partial, version)
        # From here on, a fault discards what has arrived.
        version.unlink(missing_ok=True)
        partial.replace(target)
        with target.open("rb") as file:
            refuse_web_page(file.read(1024), address)
        if address.endswith(".gz"):
            _check_gzip(target)

    _with_retries(attempt, address)


def transfer_start(address: str, target: Path, until: tuple[bytes, ...]) -> None:
    """Download a gzipped text up to the first line that starts like one of `until`, and hang up."""

    def attempt() -> None:
        headers = {"Accept-Encoding": "identity"}
        with _request("GET", address, headers=headers, stream=True) as response:
            _check_status(response, address)
            response.raw.auto_close = False  # Or the buffer could not be read to its end.
            stream = BufferedReader(response.raw)
            refuse_web_page(stream.peek(), address)
            with _whole_gzip(), gzip.GzipFile(fileobj=stream) as lines:
                start = bytearray()
                while (line := lines.readline()) and not line.startswith(until):
                    start += line
        target.write_bytes(gzip.compress(start, compresslevel=1, mtime=0))

    _with_retries(attempt, address)


def refuse_web_page(start: bytes, address: str) -> None:
    if not start or _WEB_PAGE.match(start):
        sent = "a web page" if start else "an empty file"
        raise DownloadError(
            f"{address}: the service sent {sent} in place of data. The file may have moved, or "
            "your network may want a login. Open the address in a browser to see which."
        )


def _check_gzip(path: Path) -> None:
    """Most services publish no checksum, but a gzip file carries its own."""
    with _whole_gzip(), gzip.open(path) as file:
        while file.read(1 << 20):
            pass


@contextmanager
def _whole_gzip() -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise _TryAgain("the compressed file is damaged") from error


def _continue_transfer(address: str, partial: Path, version: Path) -> None:
    # Byte positions refer to the file as stored, so it must not be compressed in transit.
    headers = {"Accept-Encoding": "identity"}
    held = partial.stat().st_size if partial.exists() else 0
    if held:
        headers["Range"] = f"bytes={held}-"
        if version.exists():
            headers["If-Range"] = version.read_text()
    with _request("GET", address, headers=headers, stream=True) as response:
        resumed = response.status_code == 206
        continues = response.headers.get("Content-Range", "").startswith(f"bytes {held}-")
        if response.status_code == 416 or (resumed and not continues):
            partial.unlink(missing_ok=True)
            raise _TryAgain("the transfer could not be resumed")
        _check_status(response, address)
        if not resumed:
            _remember_version(response, version)
        with partial.open("ab" if resumed else "wb") as file:
            reported = monotonic()
            # Some servers label a .gz file as compressed in transit. It must stay compressed.
            for chunk in response.raw.stream(1 << 16, decode_content=not address.endswith(".gz")):
                file.write(chunk)
                if monotonic() - reported > _PROGRESS_SECONDS:
                    _log.info("%s: %.0f MB so far", address, file.tell() / 1e6)
                    reported = monotonic()


def _remember_version(response: requests.Response, version: Path) -> None:
    """Keep the tag with which the service can tell that a file changed between two attempts."""
    tag = response.headers.get("ETag", "")
    if not tag.startswith('"'):  # If-Range allows no weak tag.
        tag = response.headers.get("Last-Modified", "")
    if tag:
        version.write_text(tag)
    else:
        version.unlink(missing_ok=True)


def through_gateway(address: str) -> str:
    gateway = os.environ.get("OMICSIEVE_GATEWAY")
    return f"{gateway.rstrip('/')}/{address.removeprefix('https://')}" if gateway else address


def _request(method: str, address: str, **options: Any) -> requests.Response:
    return requests.request(method, through_gateway(address), timeout=_TIMEOUT_SECONDS, **options)


def _check_status(response: requests.Response, address: str) -> None:
    status = response.status_code
    if status in _BUSY:
        raise _TryAgain(f"status {status}")
    # S3 answers 403 for a missing file, and GDC for a controlled one.
    if status in (403, 404):
        raise NotServed(
            f"{address}: the service has no such open file (status {status}). "
            "Check the names in the config's download block."
        )
    if status not in (200, 203, 206):
        raise DownloadError(
            f"{address}: the service refused the request (status {status}). "
            "Download the data by hand, and give its path in the config."
        )


def _with_retries(attempt: Callable[[], T], address: str) -> T:
    retrying = Retrying(
        retry=retry_if_exception_type(_PASSING_FAULTS),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(multiplier=FIRST_WAIT_SECONDS),
        reraise=True,
    )
    try:
        return retrying(attempt)
    except _PASSING_FAULTS as error:
        cause = error if isinstance(error, _TryAgain) else type(error).__name__
        raise DownloadError(
            f"{address}: the download failed {ATTEMPTS} times ({cause}). Check the connection "
            f"and run again; what has arrived is kept. {NO_INTERNET}"
        ) from error
