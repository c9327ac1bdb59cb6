"""The base of every block of settings."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator

from omicsieve.core.errors import did_you_mean


class Settings(BaseModel):
    """Immutable settings that refuse unknown keys, with a suggestion."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config.get("extra") == "forbid":
            cls.require_known(given)
        return given

    @classmethod
    def require_known(cls, keys: Iterable[object], also: Iterable[str] = ()) -> None:
        for key in keys:
            if key not in cls.model_fields:
                suggestion = did_you_mean(str(key), [*cls.model_fields, *also])
                raise ValueError(f'unknown key "{key}". {suggestion}')


def _resolve(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder", Path.cwd())
    return (folder / path.expanduser()).resolve()


ConfigPath = Annotated[Path, AfterValidator(_resolve)]
"""A path that resolves against the config file, given as `context={"folder": ...}`."""


def as_list(given: Any) -> list[Any]:
    """Let a config give one entry without brackets."""
    return list(given) if isinstance(given, list | tuple) else [given]
