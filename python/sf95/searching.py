"""A search for the front of time against a price, among more designs than a sweep could run."""

import contextlib
import json
import math
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sf95.command import Error, Option, PathName, Sources
from sf95.request import Keys
from sf95.result import Record
from sf95.space import Design, Space
from sf95.study import cell_of, sweep

if TYPE_CHECKING:
    import pandas

    from sf95.proposer import Proposer, Scores


@contextlib.contextmanager
def quiet_optuna() -> Iterator[None]:
    try:
        import optuna
    except ImportError as error:
        raise Error("search needs Optuna\npip install optuna, or take Debian's python3-optuna") from error
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)


def scores_of(rows: list[Record], against: str) -> "Scores | None":
    """Geometric means over the problems, if all have a result."""
    if against not in rows[0]:
        raise ValueError(f"there is no column {against}; try area.total_mm2 or energy.total_joules")
    if any(each["status"] != "ok" for each in rows):
        return None
    time, price = (sum(math.log(max(each[name], 1e-300)) for each in rows) for name in ("seconds", against))
    return time / len(rows), price / len(rows)


def stored_rows(store: PathName, names: list[str]) -> dict[str, Record]:
    """By their settings, so that a search that goes on need not open the store for each batch again. The
    sweep that ends it refuses a store of another study, or what is no store."""
    try:
        return {json.dumps(each["sweep"], sort_keys=True): {name: cell_of(each, name) for name in names}
                for each in json.loads(Path(store).read_bytes()) if each["status"] == "ok"}
    except (OSError, ValueError, TypeError, KeyError):
        return {}


def explore(proposer: "Proposer", run_designs: Callable[[list[Design]], "pandas.DataFrame"],
            stored: Mapping[str, Record], designs: int, batch: int, against: str) -> list[Design]:
    space = proposer.space
    ran: list[Design] = []
    while len(ran) < designs and (new := proposer.batch(min(batch, designs - len(ran)))):
        names = [json.dumps(each, sort_keys=True) for each in space.points(new)] if stored else []
        is_stored = names and all(each in stored and stored[each][against] is not None for each in names)
        rows = [stored[each] for each in names] if is_stored else run_designs(new).to_dict("records")
        for design in new:
            if scores := scores_of([row for row in rows if space.design_of(row) == design], against):
                proposer.tell(design, scores)
        ran += new
    return ran


def search(sources: Sources, keys: Keys, *, designs: int = 100, against: str = "area.total_mm2",
           seed: int = 0, batch: int = 8, executor: Executor | None = None, store: PathName | None = None,
           files: Iterable[PathName] = (), input: str = "", html: PathName | None = None,
           **options: Option) -> "pandas.DataFrame":
    """Runs at most so many `designs` of those that the keys span, `batch` at a time, and gives their rows as
    `sweep` would. The column `pareto` marks the front of seconds `against` that column, and `attrs["best"]`
    has the settings of the fastest design, or None.

    `where="area.total_mm2<=300"` sets a budget, and a design beyond it costs no run. The keys `program`,
    `args`, `param.*` and `define.*` are not searched: each design runs all their values, and is judged by
    the geometric mean. The same `seed` and `batch` give the same search, so one with a `store` can go on.
    """
    if min(designs, batch) < 1:
        raise ValueError("`designs` and `batch` must be 1 or more")
    with quiet_optuna(), tempfile.TemporaryDirectory(prefix="sf95-") as folder:
        from sf95.proposer import Proposer  # which needs Optuna

        space = Space(sources, keys, options, folder)
        common: dict[str, Any] = {"executor": executor, "store": store or Path(folder, "points.json"),
                                  "files": list(files), "input": input, **options}

        def run_designs(some: list[Design], page: PathName | None = None) -> "pandas.DataFrame":
            return sweep(sources, space.problems, points=map(space.settings, some), html=page, **common)

        proposer = Proposer(space, seed)
        stored = stored_rows(common["store"], [*space.values, "status", "seconds", against])
        ran = explore(proposer, run_designs, stored, designs, batch, against)
        if not ran:
            raise Error(f"none of the {len(proposer.tested)} designs that were tried passes `where`\n"
                        "ease a test, or add smaller values to the keys")
        frame = run_designs(ran, html)
    frame["pareto"] = [space.design_of(row) in proposer.front for row in frame.to_dict("records")]
    frame.attrs["best"] = space.settings(proposer.front[0]) if proposer.front else None
    return frame
