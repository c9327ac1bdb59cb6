"""The Hub's client against a loopback server. `select/deepfeature/test_resnet.py` has the Hub."""

import pytest

from omicsieve.data.download.store import Remote, Store
from omicsieve.data.download.web import DownloadError

ADDRESS = "https://huggingface.co/someone/network/resolve/main/model.safetensors"


def test_a_refusal_goes_through_the_gateway_and_names_the_mirror_as_the_remedy(server):
    with pytest.raises(DownloadError, match=r"model.safetensors: the download failed.*MIRROR"):
        Store.from_environment().get(Remote(ADDRESS))
    assert server.asked(ADDRESS.removeprefix("https://"))
