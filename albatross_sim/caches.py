"""Where work is kept between commands."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_root(variable: str) -> Path:
    """The folder that an environment variable names, or else the user's own. Raises OSError if there is none."""
    try:
        return Path(os.environ.get(variable) or user_cache_path("albatross-sim"))
    except RuntimeError as error:
        raise FileNotFoundError("This user has no home folder.") from error
