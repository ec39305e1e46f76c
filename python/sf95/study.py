"""Sweeps, here or on an executor."""

import contextlib
import csv
import io
import json
import os
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sf95.command import Option, PathName, Sources, pass_on_warnings, run, texts_of
from sf95.parcel import pack, run_point
from sf95.request import Keys, Request, request_of
from sf95.result import Record, lookup

if TYPE_CHECKING:
    import pandas

SECONDS_BETWEEN_SAVES = 1


def save(records: list[Record], store: Path) -> None:
    partial = store.with_name(f"{store.name}.{os.getpid()}.partial")
    partial.write_text(json.dumps(records, indent=2) + "\n")
    partial.replace(store)


def forget_failures(store: Path) -> None:
    """Their cause, such as a missing file, may have been mended. sf95c refuses what is no store."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        records = json.loads(store.read_bytes())
        if any(each["status"] == "failed" for each in records):
            save([each for each in records if each["status"] != "failed"], store)


def fill_store(request: Request, store: Path, executor: Executor, files: list[str]) -> None:
    """Has the executor run each point that the store lacks."""
    if "keep_output" in request.options:
        raise ValueError("keep_output cannot fetch files from workers; see the column 'output'")
    plan = json.loads(run(request.arguments("--json", str(store), "--resume", "--dry-run"), request.stdin)[0])
    parcel = pack(request, plan["count"], plan["files"] + files)
    records: list[Record] = json.loads(store.read_bytes() or "[]") if store.exists() else []
    futures = {executor.submit(run_point, parcel, each["number"]): each["sweep"] for each in plan["points"]}
    saved_at = -float("inf")
    try:
        for future in as_completed(futures):
            records.append({**future.result(), "sweep": futures[future]})  # with the caller's paths
            if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                save(records, store)
                saved_at = time.monotonic()
    finally:
        for future in futures:
            future.cancel()
        save(records, store)


def cell_of(record: Record, name: str) -> Any:
    try:
        value = record["sweep"][name] if name in record["sweep"] else lookup(record, name)
    except KeyError:  # the point has not run
        return None
    return "x".join(map(str, value)) if isinstance(value, list) else value


def sweep(sources: Sources, keys: Keys, *, executor: Executor | None = None, store: PathName | None = None,
          files: Iterable[PathName] = (), input: str = "", **options: Option) -> "pandas.DataFrame":
    """Runs every combination of the keys' values, and gives a row for each, with the columns of sf95c's CSV
    and `output`. `attrs["summary"]` has the summary.

    A key's values are a list, or a text as --sweep takes it: {"srf.size": "16KiB:1MiB:x2"}. The options are
    those of `simulate`. `store` names a JSON file that keeps finished points, so that a second call runs only
    the rest. Without an `executor`, sf95c uses this computer's cores. With one, each point is a task that
    carries the sources, the machine files and the data `files`; its workers need sf95c and this package.
    """
    import pandas  # which `simulate` does without

    if executor is not None and not isinstance(executor, Executor):
        raise TypeError("`executor` must be of concurrent.futures; of a Dask client, pass get_executor()")
    request = request_of(sources, keys, options, input)
    with tempfile.TemporaryDirectory(prefix="sf95-") as folder:
        path = Path(store or Path(folder, "points.json")).absolute()
        forget_failures(path)
        if executor is not None:
            fill_store(request, path, executor, texts_of(files))
        table, report = run(request.arguments("--json", str(path), "--resume", "--csv", "-"), input)
        records = json.loads(path.read_bytes())
    pass_on_warnings(report)
    heading, *rows = csv.reader(io.StringIO(table))
    names = [*heading, "output"]
    frame = pandas.DataFrame([[cell_of(each, name) for name in names] for each in records[:len(rows)]],
                             columns=names)
    frame.attrs["summary"] = report.strip()
    return frame
