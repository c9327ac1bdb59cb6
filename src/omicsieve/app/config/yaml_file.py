"""Reading a config's YAML, without loading the libraries that checking it takes."""

from pathlib import Path
from typing import Any

import yaml

from omicsieve.core.errors import InputError


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which YAML would let replace a whole study in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    fault = f'the key "{key.value}" is repeated'
                    raise yaml.MarkedYAMLError(problem=fault, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            given = yaml.load(file, _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the config's path.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML. Correct this place:\n{error}") from None
    if not isinstance(given, dict):
        raise InputError(f"{path} holds no settings. Start it with `studies:`.")
    return given
