import pytest

from omicsieve.data.download import web
from tests.data.download.server import Services


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Send every request to a fresh loopback server, with an empty cache and no mirror."""
    services = Services()
    monkeypatch.setenv("OMICSIEVE_GATEWAY", services.gateway)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("OMICSIEVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OMICSIEVE_OFFLINE", raising=False)
    monkeypatch.setattr(web, "FIRST_WAIT_SECONDS", 0)
    yield services
    services.close()
