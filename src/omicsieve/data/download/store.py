"""Where downloaded files are kept. A cache and a mirror have the same layout."""

import json
import logging
import os
import re
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import pooch
from filelock import FileLock

from omicsieve.core.errors import InputError
from omicsieve.core.files import atomic_path
from omicsieve.data.download import hub, web
from omicsieve.data.download.catalogue import Entry, catalogue

_PIN = ".pin.json"
_CONNECTIONS = 4
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Remote:
    """A file at an address, with the checksum that its service publishes, as `md5:...`."""

    address: str
    checksum: str | None = None
    size: int | None = None
    until: tuple[bytes, ...] = ()
    """Keep a gzipped text only up to the first line that starts like one of these."""

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls(entry.address, entry.sha256 and f"sha256:{entry.sha256}", entry.size)

    @property
    def name(self) -> str:
        last = unquote(self.address.rsplit("/", 1)[-1])
        return re.sub(r"[^\w.-]", "_", last, flags=re.ASCII)[-100:].lstrip(".") or "listing"

    def path_under(self, root: Path) -> Path:
        return root / "files" / sha256(self.address.encode()).hexdigest()[:16] / self.name


@dataclass(frozen=True)
class Store:
    """Reads from the mirrors first, and writes only under `root`."""

    root: Path
    mirrors: tuple[Path, ...] = ()
    self_contained: bool = False
    """Copy what the mirrors hold into `root`, so that it can stand alone."""
    online: bool = True

    @classmethod
    def from_environment(cls) -> Self:
        root = Path(os.environ.get("OMICSIEVE_CACHE") or "resources/cache").expanduser().resolve()
        online = os.environ.get("OMICSIEVE_OFFLINE", "0") in ("", "0")
        if not (named := os.environ.get("OMICSIEVE_MIRROR")):
            return cls(root, online=online)
        mirror = Path(named).expanduser().resolve()
        if not mirror.is_dir():
            raise InputError(
                f"OMICSIEVE_MIRROR names {mirror}, which is not a folder. Correct it or unset it."
            )
        return cls(root, (mirror,), online=online)

    def get(self, *alternatives: Remote) -> Path:
        """Return the first of the files that is on hand, or else the first that is served."""
        for remote in alternatives:
            if held := self.find(remote):
                return held
        for remote in alternatives[:-1]:
            try:
                return self._download(remote)
            except web.NotServed:
                continue
        return self._download(alternatives[-1])

    def get_many(self, remotes: Sequence[Remote]) -> list[Path]:
        """Fetch a few at a time, since the wait for a small file outweighs its transfer."""
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            paths = []
            for path in pool.map(self.get, remotes):
                paths.append(path)
                if len(paths) % 50 == 0:
                    _log.info("%d of %d files", len(paths), len(remotes))
        return paths

    def listing(self, address: str, collect: Callable[[], Any]) -> Any:
        """Return a service's answer to a query, kept whole so that a mirror can repeat it."""
        remote = Remote(address)
        if not (held := self.find(remote)):
            self._require_network(remote)
            held = self._add(remote, lambda path: _write_json(path, collect(), indent=None))
        return json.loads(held.read_bytes())

    def find(self, remote: Remote) -> Path | None:
        """Return a verified copy from a mirror or the cache, without touching the network."""
        for root in (*self.mirrors, self.root):
            if (path := remote.path_under(root)).exists() and path.with_name(_PIN).exists():
                _verify(path, remote.checksum or _pinned(path))
                return self._adopt(remote, path) if self.self_contained else path
            if root != self.root and (twin := _find_by_checksum(remote, root)):
                # Readers tell formats by their suffixes.
                usable = twin.suffixes == path.suffixes and not self.self_contained
                return twin if usable else self._adopt(remote, twin)
        copies = [entry for entry in catalogue().values() if entry.copy_of == remote.address]
        return self.find(Remote.of(copies[0])) if copies else None

    def _adopt(self, remote: Remote, source: Path) -> Path:
        def copy(path: Path) -> None:
            with atomic_path(path) as scratch:
                shutil.copyfile(source, scratch)

        path = self._add(remote, copy)
        _verify(path, remote.checksum or _pinned(path))
        return path

    def _download(self, remote: Remote) -> Path:
        def download(path: Path) -> None:
            _log.info("Downloading %s", remote.address)
            expected = remote.checksum or _pinned(path)
            try:
                _retrieve(remote, expected, path)
            except InputError:
                raise
            except ValueError as error:
                remedy = (
                    "Run again. If it happens twice, the service has changed the file."
                    if remote.checksum
                    else f"To accept the new version, delete {path.with_name(_PIN)}."
                )
                origin = "published" if remote.checksum else "pinned at the first download"
                raise web.DownloadError(
                    f"{remote.address}: the file does not have the checksum that was {origin} "
                    f"({expected}), so it was discarded. {remedy}"
                ) from error

        self._require_network(remote)
        return self._add(remote, download)

    def _require_network(self, remote: Remote) -> None:
        if not self.online:
            raise web.DownloadError(
                f"{remote.address} is in neither the mirror nor the cache, and "
                f"OMICSIEVE_OFFLINE is set. {web.NO_INTERNET}"
            )

    def _add(self, remote: Remote, write: Callable[[Path], None]) -> Path:
        path = remote.path_under(self.root)
        with locked(path.parent):
            if not (path.exists() and path.with_name(_PIN).exists()):
                write(path)
                pin = {"address": remote.address, "sha256": pooch.file_hash(str(path))}
                _write_json(path.with_name(_PIN), pin, indent=2)
        return path


def locked(folder: Path) -> FileLock:
    """Make a folder, and return the lock that lets one job at a time write in it."""
    make_folder(folder)
    return FileLock(folder / ".lock")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: downloads cannot be kept here ({error.strerror}). Choose a folder that "
            "you can write to, with OMICSIEVE_CACHE or with the --to of omicsieve fetch."
        ) from error


def _retrieve(remote: Remote, checksum: str | None, path: Path) -> None:
    def downloader(url: str, target: str, _: object) -> None:
        if remote.until:
            web.transfer_start(url, Path(target), remote.until)
        else:
            service = hub if hub.serves(url) else web
            service.transfer(url, Path(target), path.with_name(".arrived"))

    pooch.get_logger().setLevel(logging.WARNING)
    pooch.retrieve(
        remote.address, checksum, fname=path.name, path=path.parent, downloader=downloader
    )


def _write_json(path: Path, content: Any, indent: int | None) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps(content, indent=indent))


def _pinned(path: Path) -> str | None:
    pin = path.with_name(_PIN)
    return f"sha256:{json.loads(pin.read_bytes())['sha256']}" if pin.exists() else None


def _has_checksum(path: Path, checksum: str) -> bool:
    algorithm, digest = checksum.split(":")
    return pooch.file_hash(str(path), algorithm) == digest.lower()


def _verify(path: Path, checksum: str | None) -> None:
    if checksum and not _has_checksum(path, checksum):
        raise InputError(
            f"{path}: the file has changed since it was downloaded (expected {checksum}). "
            "Delete it, and fetch it again."
        )


def _find_by_checksum(remote: Remote, mirror: Path) -> Path | None:
    """Hash only the files of the right size."""
    if remote.size is None or remote.checksum is None:
        return None
    for path in _files_under(mirror):
        if path.stat().st_size == remote.size and _has_checksum(path, remote.checksum):
            return path
    return None


def _files_under(folder: Path) -> Sequence[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())
