"""Progress lines for the logs of long jobs. The terminal's time left goes by them."""

import logging
import re
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")
_SECONDS_BETWEEN_LINES = 5


def with_progress(items: Sequence[Item], noun: str) -> Iterator[Item]:
    last_line = -float("inf")
    for number, item in enumerate(items, 1):
        if monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            logging.getLogger("omicsieve").info("%s %d of %d", noun, number, len(items))
            last_line = monotonic()
        yield item


def last_share(log: str) -> float:
    """Return the share of items that were done at the log's last line, or 0 if it does not say."""
    found = re.search(r"(\d+) of ([1-9]\d*)\n\Z", log[-200:])
    return (int(found[1]) - 1) / int(found[2]) if found else 0.0
