"""Reading a TOML settings file against a schema."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from albatross_sim.errors import InputError, suggestion

MOST_BYTES = 1_000_000
MOST_LEVELS = 16
S = TypeVar("S", bound=BaseModel)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _valid_keys(schema: Any, location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        # A list or a table of sections has no fields of its own, only the type of its items.
        schema = schema.model_fields[part].annotation if hasattr(schema, "model_fields") else get_args(schema)[-1]
        if type(None) in get_args(schema):
            schema = get_args(schema)[0]
    return list(schema.model_fields)


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES:,} bytes, which is the limit for a settings file.")
    too_deep = InputError(f"{path} is nested more than {MOST_LEVELS} levels deep, which is the limit. Flatten it.")
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise too_deep from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    level: list[Any] = [content]
    for _ in range(MOST_LEVELS):
        items = (item for node in level for item in (node.values() if isinstance(node, dict) else node))
        level = [item for item in items if isinstance(item, dict | list)]
    if level:
        raise too_deep
    return content


def validated(content: dict[str, Any], schema: type[S], source: Path | str) -> S:
    """Check settings against a schema, naming every key that is wrong."""
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        messages = []
        for fault in error.errors():
            key, cure = ".".join(map(str, fault["loc"])), f"{fault['msg'].removeprefix('Value error, ')}."
            if fault["type"] == "extra_forbidden":
                cure = f"no such key. {suggestion(str(fault['loc'][-1]), _valid_keys(schema, fault['loc'][:-1]))}"
            elif fault["type"] == "missing":
                cure = "it is missing. Add it."
            # A fault between keys belongs to none of them.
            messages.append(f"{source}, {key}: {cure}" if key else f"{source}: {cure}")
        raise InputError("\n".join(messages)) from error


def read_settings(path: Path, schema: type[S]) -> S:
    return validated(read_toml(path), schema, path)
