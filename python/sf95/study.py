"""Sweeps, here or on an executor."""

import contextlib
import copy
import io
import json
import os
import tempfile
import time
import warnings
from collections.abc import Iterable
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from sf95.command import Error, Option, PathName, Sources, pass_on_warnings, run, texts_of
from sf95.parcel import Parcel, pack, run_point
from sf95.request import Keys, Points, Request, file_of, request_of
from sf95.result import Record, lookup

if TYPE_CHECKING:
    import pandas

SECONDS_BETWEEN_SAVES = 1


def save(records: list[Record], store: Path) -> None:
    partial = store.with_name(f"{store.name}.{os.getpid()}.partial")
    partial.write_text(json.dumps(records, indent=2) + "\n")
    partial.replace(store)


def plan_of(request: Request, store: Path) -> Record:
    """Raises `Error` if the store is of another study."""
    arguments = request.arguments("--json", str(store), "--resume", "--dry-run")
    plan: Record = json.loads(run(arguments, request.stdin)[0])
    return plan


def forget_failures(request: Request, store: Path) -> None:
    """Their cause, such as a missing file, may have been mended. sf95c refuses what is no store."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        records = json.loads(store.read_bytes())
        if any(each["status"] == "failed" for each in records):
            plan_of(request, store)
            save([each for each in records if each["status"] != "failed"], store)


def shared(parcel: Parcel, executor: Executor) -> Any:
    """Dask's scheduler keeps the arguments of every task, so there the parcel is the result of one more."""
    client = getattr(executor, "_client", None)
    if client is None or not type(client).__module__.startswith("distributed."):
        return parcel
    with warnings.catch_warnings():
        # They advise `scatter`, which fails before a worker has started, and loses its data with a worker.
        warnings.filterwarnings("ignore", "Large object of size|Sending large graph")
        return client.submit(copy.copy, parcel, pure=False)


def require_same_files(record: Record) -> None:
    """A program may take a missing file for a reason to do something else, without failing."""
    for name, _, state in (each.partition(":") for each in record.get("data_files", "").split()):
        if record["status"] == "ok" and state == "absent" and os.path.exists(unquote(name)):
            raise Error(f"the program looks for {unquote(name)}, which the workers lack\nadd it to `files`")


def fill_store(request: Request, store: Path, executor: Executor, files: list[str]) -> None:
    """Has the executor run each point that the store lacks."""
    if "keep_output" in request.options:
        raise ValueError("keep_output cannot fetch files from workers; see the column 'output'")
    plan = plan_of(request, store)
    if not plan["points"]:
        return
    parcel = shared(pack(request, plan, files), executor)
    records: list[Record] = json.loads(store.read_bytes() or "[]") if store.exists() else []
    futures = [executor.submit(run_point, parcel, each["number"]) for each in plan["points"]]
    saved_at = -float("inf")
    try:
        for future in as_completed(futures):
            require_same_files(future.result())
            records.append(future.result())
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
    return (" " if name == "advice" else "x").join(map(str, value)) if isinstance(value, list) else value


def sweep(sources: Sources, keys: Keys | None = None, *, points: Points | None = None,
          pareto: str | Iterable[str] = (), executor: Executor | None = None, store: PathName | None = None,
          files: Iterable[PathName] = (), input: str = "", **options: Option) -> "pandas.DataFrame":
    """Runs every combination of the keys' values, and gives a row for each, with the columns of sf95c's CSV
    and `output`. `attrs["summary"]` has the summary.

    A key's values are a list, or a text as --sweep takes it: {"srf.size": "16KiB:1MiB:x2"}. `points` is a CSV
    file, a DataFrame or a list of dictionaries, whose rows combine with the keys. `pareto` names the columns
    whose front is marked. The options are those of `simulate`, and `where`.

    `store` names a JSON file that keeps finished points, so that a second call runs only the rest. Without an
    `executor`, sf95c uses this computer's cores. With one, each point is a task that gets the sources, the
    machine files and the data `files`; its workers need sf95c and this package.
    """
    import pandas  # which `simulate` does without

    if executor is not None and not isinstance(executor, Executor):
        raise TypeError("`executor` must be of concurrent.futures; of a Dask client, pass get_executor()")
    with tempfile.TemporaryDirectory(prefix="sf95-") as folder:
        options["points"] = None if points is None else file_of(points, folder)
        options["pareto"] = ",".join(texts_of(pareto)) or None
        request = request_of(sources, keys or {}, options, input)
        path = Path(store or Path(folder, "points.json")).resolve()
        forget_failures(request, path)
        if executor is not None:
            fill_store(request, path, executor, texts_of(files))
        table, report = run(request.arguments("--json", str(path), "--resume", "--csv", "-"), input)
        records = json.loads(path.read_bytes())
    pass_on_warnings(report)
    rows = pandas.read_csv(io.StringIO(table), dtype=str)
    names = [*rows, "output"]
    frame = pandas.DataFrame([[cell_of(each, name) for name in names] for each in records[:len(rows)]],
                             columns=names)
    frame.attrs["summary"] = report.strip()
    return frame
