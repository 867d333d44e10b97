"""A run's weighted trips as OMX matrices, by mode and period."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from albatross_sim import __version__
from albatross_sim.errors import InputError
from albatross_sim.export.boundary import Written, counted_notes, trips_beyond
from albatross_sim.export.earlier_exports import MARK, edited, in_use, new_export
from albatross_sim.progress import Progress, silent
from albatross_sim.runs.overview import SUMMARY_FILE
from albatross_sim.runs.run import Run, read_run
from albatross_sim.storage.checksums import checksum
from albatross_sim.storage.omx import NUMBER_LOOKUP, ZONE_LOOKUP, own_numbers, write_omx
from albatross_sim.storage.outputs import read_json
from albatross_sim.vocabulary import OUTSIDE, Vocabulary, clock

DAILY = "daily"
CHECKSUM = "ALBATROSS_CHECKSUM"
ROWS_IN_A_BATCH = 2**18
TRIPS_IN_A_CELL = np.dtype([("cell", np.int64), ("trips", np.float64)])


def matrix_name(mode: str, period: str) -> str:
    return f"{mode}__{period}"


def _notes(run: Run) -> list[str]:
    across, outside = trips_beyond(run.folder)
    return counted_notes(
        (across, "{} weighted trips cross the boundary. They are in the row or column of their gateway zone."),
        (outside, "Left out: {} weighted trips that begin and end outside the area."),
        (
            read_json(run.folder / SUMMARY_FILE).get("loops", 0),
            "{} weighted trips from home to home are on the diagonal.",
        ),
    )


def _attributes(vocabulary: Vocabulary, notes: list[str]) -> dict[str, str]:
    starts = [period.starts for period in vocabulary.periods]
    spans = zip(vocabulary.periods.names, starts, (*starts[1:], vocabulary.day_end), strict=True)
    return {
        "TITLE": "Weighted person trips by mode and period of departure. Rows are origins.",
        "OMX_CREATED_WITH": f"{MARK} {__version__}",
        "PERIODS": ", ".join(f"{period} {clock(start)}-{clock(end)}" for period, start, end in spans),
    } | ({"NOTES": " ".join(notes)} if notes else {})


def _checksum_of_matrices(path: Path) -> str:
    with h5py.File(path, "r") as file:
        return checksum(matrix[()].tobytes() for matrix in file["data"].values())


def _own_entries(file: h5py.File) -> set[str]:
    """An earlier export may have other modes and periods. Each of its modes has a matrix for every period."""
    spans, matrices = file.attrs["PERIODS"].decode().split(", "), set(file["data"])
    periods = [*(span.split()[0] for span in spans), DAILY]
    days = ({matrix_name(name.removesuffix(matrix_name("", DAILY)), period) for period in periods} for name in matrices)
    ours = {f"data/{name}" for day in days if day <= matrices for name in day}
    return ours | {"data", "lookup", f"lookup/{NUMBER_LOOKUP}", f"lookup/{ZONE_LOOKUP}"}


def _is_earlier_export(path: Path) -> bool:
    try:
        with h5py.File(path, "r") as file:
            maker, written = file.attrs.get("OMX_CREATED_WITH"), file.attrs.get(CHECKSUM)
            if not (isinstance(maker, bytes) and maker.startswith(MARK.encode())):
                return False
            ours = _own_entries(file)
            foreign = file.visit(lambda name: None if name in ours else name)
    except BlockingIOError as error:
        raise in_use(path) from error
    except KeyError as error:
        raise edited(path) from error
    except OSError:
        return False
    if foreign:
        raise InputError(f"Replacing {path} would delete its '{foreign}', which is yours. Name a new file.")
    if written and written != _checksum_of_matrices(path).encode():
        raise edited(path)
    return True


def _zones_in_order(run: Run) -> list[str]:
    """Many tools expect zone numbers to rise."""
    zone_ids = run.zones["zone_id"].tolist()
    numbers = own_numbers(zone_ids)
    return zone_ids if numbers is None else [zone_ids[row] for row in np.argsort(numbers)]


def _od_batches(source: Path) -> Iterator[pa.RecordBatch]:
    columns = ["origin", "destination", "mode", "period", "trips", "simulated_trips", "gateway"]
    try:
        # File by file, because a dataset's own scanner reads far ahead.
        for name in ds.dataset(source).files:
            with pq.ParquetFile(name) as file:
                present = [column for column in columns if column != "gateway" or column in file.schema_arrow.names]
                yield from file.iter_batches(ROWS_IN_A_BATCH, columns=present)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{source} is missing or damaged ({error}). Simulate again.") from error


def _within_the_area(batch: pa.RecordBatch) -> pa.RecordBatch:
    """With the gateway in place of an end outside, and without the trips that have no end inside."""
    # The first release had no trips outside.
    if "gateway" not in batch.schema.names:
        return batch
    is_outside = {end: pc.equal(batch[end], OUTSIDE) for end in ("origin", "destination")}
    ends = {end: pc.if_else(own, batch["gateway"].cast(batch[end].type), batch[end]) for end, own in is_outside.items()}
    others = {name: batch[name] for name in ("mode", "period", "trips")}
    return pa.record_batch(ends | others).filter(pc.invert(pc.and_(*is_outside.values())))


def _sort_into_files(run: Run, zone_ids: list[str], scratch: Path) -> None:
    """Read the trips once, and put each matrix's cells in a file of its name."""
    source, found, expected = run.folder / "od.parquet", 0, run.about["counts"]["trips"]
    modes, periods = run.vocabulary.modes.names, run.vocabulary.periods.names
    labels = {"origin": zone_ids, "destination": zone_ids, "mode": modes, "period": periods}
    names = [matrix_name(mode, period) for mode in modes for period in periods]
    for whole in _od_batches(source):
        found, batch = found + int(whole["simulated_trips"].to_numpy().sum()), _within_the_area(whole)
        positions = [pc.index_in(batch[column], pa.array(known)) for column, known in labels.items()]
        if any(column.null_count for column in positions):
            raise InputError(f"{source} has a zone, mode or period that the run does not. Simulate again.")
        origin, destination, mode, period = (column.to_numpy().astype(np.int64) for column in positions)
        cells, matrix = np.empty(len(batch), TRIPS_IN_A_CELL), mode * len(periods) + period
        cells["cell"], cells["trips"] = origin * len(zone_ids) + destination, batch["trips"].to_numpy()
        ends = np.cumsum(np.bincount(matrix, minlength=len(names)))
        by_matrix = np.split(cells[np.argsort(matrix.astype(np.int16), kind="stable")], ends[:-1])
        for name, own in zip(names, by_matrix, strict=True):
            with (scratch / name).open("ab") as file:
                file.write(own.tobytes())
    if found != expected:
        raise InputError(f"{source} holds {found:,} of the run's {expected:,} trips. Simulate again.")


def _matrices(scratch: Path, zones: int, vocabulary: Vocabulary) -> Iterator[tuple[str, np.ndarray]]:
    """One array serves them all, so each must be used before the next is asked for."""
    matrix = np.empty((zones, zones))

    def summed(names: list[str]) -> np.ndarray:
        matrix.fill(0)
        for path in filter(Path.exists, (scratch / name for name in names)):
            cells = np.fromfile(path, TRIPS_IN_A_CELL)
            np.add.at(matrix.reshape(-1), cells["cell"], cells["trips"])
        return matrix

    for mode in vocabulary.modes.names:
        names = [matrix_name(mode, period) for period in vocabulary.periods.names]
        for name in names:
            yield name, summed([name])
        yield matrix_name(mode, DAILY), summed(names)


def export_omx(run_or_folder: Run | Path | str, path: Path | str, *, progress: Progress = silent) -> Written[float]:
    """Write weighted person trips to an OMX file, as the matrices `<mode>__<period>` and `<mode>__daily`.

    Parameters
    ----------
    run_or_folder
        A run, or its folder.
    path
        The file to write. An existing one is replaced only if it is an earlier export.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    dict
        The sum of each matrix, by its name. Its attribute `notes` counts the trips that are put at a gateway, left out
        or put on the diagonal.

    Examples
    --------
    >>> albatross.export_omx(run, "trips.omx")["car__am_peak"] > 0
    True
    """
    run = run_or_folder if isinstance(run_or_folder, Run) else read_run(run_or_folder)
    run.require_whole()
    zone_ids, vocabulary, totals = _zones_in_order(run), run.vocabulary, Written[float]()

    def counted(matrices: Iterator[tuple[str, np.ndarray]]) -> Iterator[tuple[str, np.ndarray]]:
        for name, matrix in matrices:
            progress("Writing matrices", len(totals), len(vocabulary.modes) * (len(vocabulary.periods) + 1))
            totals[name] = float(matrix.sum())
            yield name, matrix

    with (
        new_export(Path(path), "trips.omx", _is_earlier_export) as draft,
        TemporaryDirectory(prefix=draft.name, dir=draft.parent) as scratch,
    ):
        progress("Reading trips")
        _sort_into_files(run, zone_ids, Path(scratch))
        totals.notes = _notes(run)
        matrices = counted(_matrices(Path(scratch), len(zone_ids), vocabulary))
        write_omx(draft, zone_ids, matrices, _attributes(vocabulary, totals.notes))
        written = _checksum_of_matrices(draft)
        with h5py.File(draft, "r+") as file:
            file.attrs[CHECKSUM] = np.bytes_(written)
    return totals
