"""Turning pydantic's validation errors into short messages."""

import re

from pydantic import ValidationError


def plain_faults(error: ValidationError) -> str:
    """Give one line per fault, with the keys that lead to it."""
    lines = []
    for fault in error.errors():
        # Pydantic also lists the union branches that it tried, such as `function-after[...]`.
        keys = [str(key) for key in fault["loc"] if "[" not in str(key)]
        if fault["type"] == "too_short" and fault["input"]:
            continue  # Its items were refused, each with a fault of its own.
        if fault["type"] == "float_parsing":
            text = f"{fault['input']!r} is not a plain number. Write it like 0.1."
        elif fault["type"] == "missing":
            text = f'the key "{keys.pop()}" is missing. Add it.'
        elif fault["type"] == "value_error":
            text = str(fault["ctx"]["error"])
        elif fault["type"] in ("model_type", "dict_type", "model_attributes_type"):
            text = f"expected a block of `key: value` settings, but found {fault['input']!r}."
        else:
            text = f"{fault['msg']}, but found {fault['input']!r}."
        lines.append(f"{'.'.join(keys)}: {text}" if keys else text)
    return "\n".join(
        one for one in dict.fromkeys(lines) if _unqualified(one) not in {*lines} - {one}
    )


def _unqualified(line: str) -> str:
    """Each layer takes the study's keys, and so repeats their faults."""
    return re.sub(r"\blayers\.[\w-]+\.", "", line, count=1)
