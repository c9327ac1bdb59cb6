"""Files on the Hugging Face Hub, through its own client, which knows a site's proxy and cache."""

import re
import shutil
from pathlib import Path

from omicsieve.core.errors import import_extra
from omicsieve.data.download.web import NO_INTERNET, DownloadError, through_gateway

_HUB = "https://huggingface.co"
_FILE = re.compile(rf"{re.escape(_HUB)}/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


def transfer(address: str, target: Path, partial: Path) -> None:
    """Download to `target`. The folder `partial` holds what has arrived."""
    client = import_extra("huggingface_hub", "deepfeature")
    [(repository, revision, name)] = _FILE.findall(address)
    # Without a gateway, the client takes its server from HF_ENDPOINT.
    endpoint = None if through_gateway(_HUB) == _HUB else through_gateway(_HUB)
    try:
        arrived = client.hf_hub_download(
            repository, name, revision=revision, local_dir=partial, endpoint=endpoint, token=False
        )
    except Exception as error:  # Its class depends on the HTTP library of the client's version.
        raise DownloadError(
            f"{address}: the download failed ({type(error).__name__}). Check the connection "
            f"and run again. {NO_INTERNET}"
        ) from error
    Path(arrived).replace(target)
    shutil.rmtree(partial)


def serves(address: str) -> bool:
    return bool(_FILE.fullmatch(address))
