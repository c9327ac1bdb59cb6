import os
from pathlib import Path

import pytest

# No test may reach a real service. The download tests lift this for their own local server.
os.environ["OMICSIEVE_OFFLINE"] = "1"
# Nor may a test see, or write to, the user's own downloads.
for name in ("OMICSIEVE_MIRROR", "OMICSIEVE_CACHE", "OMICSIEVE_GATEWAY"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets, which a fresh clone does not have."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("OMICSIEVE_TEST_DATA", default))
    if not (folder / "MANIFEST.tsv").exists():
        pytest.skip(f"the public data sets are not in {folder}; set OMICSIEVE_TEST_DATA")
    return folder
