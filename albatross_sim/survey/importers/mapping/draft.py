"""Writing the draft of a mapping."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.survey.importers.mapping.codes import MOST_LISTED, in_order, rows_text
from albatross_sim.survey.importers.mapping.guesses import guess_tables
from albatross_sim.survey.importers.mapping.mapping_file import targets_for
from albatross_sim.survey.importers.mapping.previews import Found, files_among, tables_in
from albatross_sim.survey.importers.mapping.settings import TO_FILL
from albatross_sim.survey.importers.mapping.times import EXAMPLES
from albatross_sim.survey.importers.mapping.trials import Guess, Trial, Verdict
from albatross_sim.survey.vocabulary_file import as_vocabulary
from albatross_sim.tables.cells import FLAGS, Flag, Kind, Label
from albatross_sim.tables.columns import Column
from albatross_sim.tables.files import find_file, plain_name

# A column with more values than this is shown by a few examples.
MOST_CODES_IN_A_COMMENT = 25
PREFACE = f"""\
# A draft for `albatross import table`. docs/how-to/mapping.md explains every key.
# 1. Replace every "{TO_FILL}". A code that means no answer gets "". Under a line marked OPEN are its candidates.
# 2. Check every line marked GUESS against the survey's codebook, and list missing-value codes in `missing`.
# 3. Delete the next line.
draft = true

credit = ""  # whose data this is; reports repeat it"""


def quoted(text: object) -> str:
    """A TOML string on one line, whatever the text holds. It is as safe in a comment."""
    written = json.dumps(str(text), ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in written)


def _values_text(cells: pd.Series) -> str:
    counts = cells.value_counts()
    if len(counts) > MOST_CODES_IN_A_COMMENT:
        text = f"{len(counts):,} values, such as {', '.join(quoted(value[:30]) for value in counts.index[:3])}"
    else:
        text = ", ".join(f"{quoted(code[:30])} ({counts[code]:,})" for code in in_order(counts.index))
    return "; ".join(filter(None, [text, f"{empty:,} empty" if (empty := cells.isna().sum()) else ""]))


def _code_list(name: str, kind: Label | Flag, cells: pd.Series) -> Iterator[str]:
    if isinstance(kind, Label):
        labels, known = kind.labels, {label: label for label in kind.labels}
    else:
        # 1 means no in some surveys, so only words are guessed.
        labels = ("true", "false")
        known = {word: labels[not flag] for word, flag in FLAGS.items() if word.isalpha()}
    yield f"\n[codes.{name}]  # each is one of: {', '.join(labels)}"
    counts = cells.value_counts()
    for code in in_order(counts.index[:MOST_LISTED]):
        label = known.get(plain_name(code))
        yield f"{quoted(code)} = {quoted(label or TO_FILL)}  # {rows_text(counts[code])}{'; GUESS' if label else ''}"


def _columns_text(trial: Trial) -> str:
    return quoted(trial.headers[0]) if len(trial.headers) == 1 else f"[{', '.join(map(quoted, trial.headers))}]"


def _rule_text(trial: Trial, **options: str) -> str:
    keys = "".join(f", {key} = {quoted(value)}" for key, value in (trial.options | options).items())
    return f"{{ column = {_columns_text(trial)}{keys} }}" if keys else _columns_text(trial)


def _rule_line(name: str, kind: Kind, trial: Trial, frame: pd.DataFrame) -> str:
    has_codes = isinstance(kind, Label | Flag)
    rule = _rule_text(trial, codes=name) if has_codes else _rule_text(trial)
    why = "; ".join(filter(None, ["by its name" if trial.naming else "", trial.evidence]))
    shown = "" if has_codes or len(trial.headers) > 1 else f": {_values_text(frame[trial.headers[0]])}"
    if trial.options.get("time") == TO_FILL:
        shown += f". time is one of: {', '.join(EXAMPLES)}"
    return f"{name} = {rule}  # GUESS, {why}{shown}"


def _candidate_lines(trials: list[Trial]) -> Iterator[str]:
    for trial in trials:
        text = f"not {_columns_text(trial)}" if trial.verdict == Verdict.FAILS else f"perhaps {_rule_text(trial)}"
        yield f"#     {text}: {trial.evidence or 'by its name'}"


def _open_line(name: str, is_needed: bool, candidates: list[Trial]) -> str:
    could_be = any(trial.verdict for trial in candidates)
    why = "the data does not settle it" if could_be else "no column passed its test"
    if is_needed:
        return f'{name} = "{TO_FILL}"' + (f"  # OPEN, {why}" if candidates else "")
    # Nothing later would show that a survey's weights or origins were left out.
    if name in ("origin", "weight"):
        return f'{name} = "{TO_FILL}"  # OPEN, {why}. Delete this line if the survey has none.'
    return f'# {name} = "{TO_FILL}"  # OPEN and optional, {why}'


def _table_lines(table: str, columns: dict[str, Column], guess: Guess | None, folder: Path) -> Iterator[str]:
    yield f"\n[{table}]"
    if guess is None:
        yield f'file = "{TO_FILL}"'
    else:
        file = guess.found.path.relative_to(folder).as_posix()
        yield f"file = {quoted(file)}  # GUESS: {rows_text(len(guess.found.frame))}"
        if guess.found.sheet:
            yield f"sheet = {quoted(guess.found.sheet)}"
        if "x" in guess.columns:
            yield f'crs = "{TO_FILL}"  # of x and y, such as EPSG:27700'
    yield f"\n[{table}.columns]"
    guessed, code_lists, optional = guess.columns if guess else {}, list[str](), []
    lacking_place = () if "x" in guessed or (guess and guess.found.has_shapes) else ("lon", "lat")
    for name, column in columns.items():
        candidates = guess.others.get(name, []) if guess else []
        is_needed = (column.required and name != "origin") or name in lacking_place
        is_needed &= not (name == "arrive" and "duration" in guessed)
        if guess and name in guessed:
            yield _rule_line(name, column.kind, guessed[name], guess.found.frame)
            if isinstance(column.kind, Label | Flag):
                code_lists += _code_list(name, column.kind, guess.found.frame[guessed[name].headers[0]])
        elif is_needed or candidates:
            yield _open_line(name, is_needed, candidates)
        elif name == "origin":
            yield "# With no origin, a trip starts where the last one ended, and the first at home."
        elif name == "weight" and table == "households":
            yield "# With no weight, every household counts the same."
        else:
            optional.append(name)
        yield from _candidate_lines(candidates)
    yield f"# Optional: {', '.join(optional)}"
    if guess and guess.unused():
        yield "# The file's other columns:"
        yield from (f"#   {quoted(header)}: {_values_text(guess.found.frame[header])}" for header in guess.unused())
    yield from code_lists


def _read_all(files: list[Path], encoding: str) -> tuple[list[Found], list[str]]:
    """A folder may hold codebooks and the like, so a file that cannot be read is only reported."""
    tables, faults = list[Found](), []
    for file in files:
        try:
            tables += tables_in(file, encoding)
        except InputError as error:
            faults.append(str(error).partition(". ")[0] + ".")
    if not tables:
        cure = "Name the survey's CSV, Parquet or xlsx files or their folder, with --encoding if they are not UTF-8."
        raise InputError("\n".join([*faults, f"There is no table to draft a mapping from. {cure}"]))
    return tables, faults


def _path_from(start: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(folder.resolve(), start.resolve())).as_posix()
    except ValueError:  # On another drive.
        return folder.as_posix()


def draft_mapping(
    *files: Path | str, beside: Path | str = ".", encoding: str = "utf-8", vocabulary: Path | str | None = None
) -> str:
    """Draft a mapping for `import_table`, by guessing which file is which table and which column is which.

    Each guess is tested against the data. One that fails is left as "?", with its candidates in a comment.

    Parameters
    ----------
    *files
        The survey's files, or the folders that hold them.
    beside
        The folder in which the mapping will be saved, to which its paths are relative.
    encoding
        The encoding of the text files.
    vocabulary
        The path of a `vocabulary.toml`. The default is the one beside the files, if there is one.

    Returns
    -------
    str
        The text of a TOML file. Check each guess and fill in each "?" before importing with it.

    Examples
    --------
    >>> survey.households.rename(columns={"cars": "VEHICLES"}).to_csv("households.csv", index=False)
    >>> print(albatross.draft_mapping("households.csv"))
    # A draft for `albatross import table`...
    cars = "VEHICLES"  # GUESS...
    """
    tables, faults = _read_all(files_among(Path(file).resolve() for file in files), encoding)
    folder = Path(os.path.commonpath([found.path.parent for found in tables]))
    vocabulary = vocabulary or find_file(folder, "vocabulary", [".toml"])
    terms = as_vocabulary(vocabulary)
    guesses = guess_tables(tables, terms)
    lines = [PREFACE, f"data = {quoted(_path_from(Path(beside), folder))}", f"encoding = {quoted(encoding)}"]
    if vocabulary:
        lines.append(f"vocabulary = {quoted(_path_from(Path(beside), Path(vocabulary)))}")
    lines += [f"# Not read: {quoted(fault.replace(f'{folder}{os.sep}', ''))}" for fault in faults]
    for found in tables:
        if all(found is not guess.found for guess in guesses.values()):
            sheet = f", sheet {quoted(found.sheet)}" if found.sheet else ""
            lines.append(f"# Not used: {quoted(found.path.name)}{sheet}, {rows_text(len(found.frame))}")
    for table, columns in targets_for(terms).items():
        lines += _table_lines(table, columns, guesses.get(table), folder)
    return "\n".join(lines) + "\n"
