"""Reading a TOML settings file against a schema."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from albatross_sim.errors import InputError, suggestion

MOST_BYTES = 1_000_000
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


def read_settings(path: Path, schema: type[S]) -> S:
    """Read a TOML file against a schema, naming every key that is wrong."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES:,} bytes, which is the limit for a settings file.")
    try:
        return schema.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply. No setting needs more than three levels.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    except ValidationError as error:
        messages = []
        for fault in error.errors():
            key, cure = ".".join(map(str, fault["loc"])), f"{fault['msg'].removeprefix('Value error, ')}."
            if fault["type"] == "extra_forbidden":
                cure = f"no such key. {suggestion(str(fault['loc'][-1]), _valid_keys(schema, fault['loc'][:-1]))}"
            # A fault between keys belongs to none of them.
            messages.append(f"{path}, {key}: {cure}" if key else f"{path}: {cure}")
        raise InputError("\n".join(messages)) from error
