"""A sweep with all its files, for workers that share no disk with the caller."""

import csv
import json
import os
import re
import tempfile
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sf95.command import Error, run, texts_of
from sf95.request import Request
from sf95.result import Record
from sf95.tree import Tree, below

ABSOLUTE_BASE = re.compile(rb"""^((?:\xef\xbb\xbf)?\s*["']?base["']?\s*=\s*["']+)(?=/)""", re.I | re.M)
OF_THE_WHOLE_SWEEP = ("html", "shard", "jobs", "where", "pareto")


@dataclass(frozen=True)
class Parcel:
    request: Request
    count: int
    folder: str  # the caller's
    tree: Tree
    machine_files: set[str]  # of the tree
    # Dask would answer a task that it has seen before with the result or the error of that time.
    serial: str = field(default_factory=lambda: uuid.uuid4().hex)


def pack(request: Request, plan: Record, names: Iterable[str]) -> Parcel:
    """`plan` is what --dry-run prints, and `names` are the data files."""
    tree = Tree()
    folder = tree.follow(os.getcwd(), os.sep)
    try:
        for name in (*plan["files"], *plan["machine_files"], *names):
            tree.add(name)
    except OSError as error:
        raise Error(f"cannot send {error.filename} to the workers: {error.strerror}") from error
    options = {name: each for name, each in request.options.items() if name not in OF_THE_WHOLE_SWEEP}
    return Parcel(replace(request, options=options), plan["count"], folder, tree,
                  {os.path.realpath(each) for each in plan["machine_files"]})


def program_below(root: str, value: str) -> str:
    whole = below(root, value)
    is_one_file = os.path.isabs(value) and os.path.exists(whole)
    return whole if is_one_file else "+".join(below(root, each) for each in value.split("+"))


def value_below(root: str, key: str, value: str) -> str:
    move = {"machine": below, "program": program_below}.get(key)
    return move(root, value.strip()) if move else value


def move_points_below(root: str, path: Path) -> None:
    with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        keys, *rows = (row for row in csv.reader(file, skipinitialspace=True) if "".join(row).strip())
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        moved = ([value_below(root, key.strip(), value) for key, value in zip(keys, row)] for row in rows)
        csv.writer(file).writerows([keys, *moved])


def request_below(root: str, request: Request) -> Request:
    options = dict(request.options)
    for name in ("include", "machine", "measure", "points"):
        options[name] = [below(root, each) for each in texts_of(options.get(name))]
    keys = {key: ",".join(value_below(root, key, each) for each in values.split(","))
            for key, values in request.keys.items()}
    sources = [below(root, each) for each in request.sources]
    return replace(request, sources=sources, keys=keys, options=options)


def run_point(parcel: Parcel, number: int) -> Record:
    """On a worker: lays the files out as the caller has them, below a new folder, and runs one point. The
    record names files as the caller does."""
    with tempfile.TemporaryDirectory(prefix="sf95-") as root:
        parcel.tree.lay_out(root)
        for path in (Path(root + each) for each in parcel.machine_files):
            path.write_bytes(ABSOLUTE_BASE.sub(lambda start: start[0] + os.fsencode(root), path.read_bytes()))
        request = request_below(root, parcel.request)
        for name in texts_of(request.options["points"]):
            move_points_below(root, Path(root + parcel.folder, name))
        arguments = request.arguments("--shard", f"{number}/{parcel.count}", "--json", "-")
        printed = run(arguments, request.stdin, root + parcel.folder)[0]
    records: list[Record] = json.loads(printed.replace(root, ""))
    return records[0]
