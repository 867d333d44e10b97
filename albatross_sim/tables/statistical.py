"""Reading the files of Stata, SPSS and SAS."""

from pathlib import Path

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.tables.grid import require_few_columns

# By suffix, the function of pyreadstat.
READERS = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_statistical(path: Path) -> pd.DataFrame:
    """Codes come without their labels, and what the file itself marks as missing is empty."""
    try:
        import pyreadstat
    except ImportError as error:
        raise InputError(f"Reading {path} needs the `stats` extra. Run: pip install pyreadstat") from error
    try:
        frame, about = getattr(pyreadstat, READERS[path.suffix.lower()])(path)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        cure = "Save it again from its program, or export it as CSV."
        raise InputError(f"{path} cannot be read: {str(error).rstrip('.')}. {cure}") from error
    require_few_columns(path, frame.shape[1])
    # Numbers come as objects once one of them is missing.
    frame = frame.infer_objects()
    for name, stored_as in about.readstat_variable_types.items():
        if stored_as == "string":
            frame[name] = frame[name].astype("str").str.strip().replace("", None)
        elif stored_as == "float" and frame[name].dtype == float:
            # Stata's usual type has seven digits. Widened as it is, the code or time 7.4 would be 7.400000095.
            frame[name] = frame[name].to_numpy("float32").astype(str).astype(float)
    return frame
