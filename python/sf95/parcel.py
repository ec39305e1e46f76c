"""A sweep with all its files, for workers that share no disk with the caller."""

import json
import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from sf95.command import Error, run, texts_of
from sf95.request import Request
from sf95.result import Record


@dataclass(frozen=True)
class Parcel:
    request: Request  # its paths are relative
    count: int
    folder: Path  # the caller's
    files: dict[str, bytes]
    folders: list[str]  # for the program to write in


def is_machine_file(name: str) -> bool:
    return os.path.isfile(name) and ("." in name or os.sep in name)


def portable_machine(name: str, files: dict[str, bytes]) -> str:
    """A machine file may build on others, so it goes resolved."""
    if not is_machine_file(name):
        return name
    files[os.path.relpath(name)] = run(["--print-machine", "--machine", name], "")[0].encode()
    return os.path.join(".", os.path.relpath(name))


def portable_program(value: str) -> str:
    return "+".join(map(os.path.relpath, [value] if os.path.exists(value) else value.split("+")))


def portable_part(part: str) -> str:
    name, _, line = part.rpartition(":")
    return f"{os.path.relpath(name)}:{line}" if os.path.isfile(name) else part


def pack(request: Request, count: int, names: Iterable[str]) -> Parcel:
    paths = [path for name in names for path in (Path(name), *Path(name).rglob("*"))]
    try:
        files = {os.path.relpath(each): each.read_bytes() for each in paths if not each.is_dir()}
    except OSError as error:
        raise Error(f"cannot send {error.filename} to the workers: {error.strerror}") from error
    options = {name: each for name, each in request.options.items() if name not in ("html", "shard", "jobs")}
    options["include"] = [os.path.relpath(each) for each in texts_of(options.get("include"))]
    options["machine"] = [portable_machine(each, files) for each in texts_of(options.get("machine"))]
    options["measure"] = [portable_part(each) for each in texts_of(options.get("measure"))]
    keys = dict(request.keys)
    if "machine" in keys:
        keys["machine"] = ",".join(portable_machine(each.strip(), files)
                                   for each in keys["machine"].split(","))
    if "program" in keys:
        keys["program"] = ",".join(portable_program(each.strip()) for each in keys["program"].split(","))
    sources = [os.path.relpath(each) for each in request.sources]
    return Parcel(replace(request, sources=sources, keys=keys, options=options), count, Path.cwd(), files,
                  [os.path.relpath(each) for each in paths if each.is_dir()])


def run_point(parcel: Parcel, number: int) -> Record:
    """On a worker: lays the files out as the caller has them, below a new folder, and runs one point."""
    with tempfile.TemporaryDirectory(prefix="sf95-") as root:
        folder = Path(root, *parcel.folder.parts[1:])
        for name in (".", *parcel.folders):
            os.makedirs(os.path.normpath(folder / name), exist_ok=True)
        for name, content in parcel.files.items():
            path = Path(os.path.normpath(folder / name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        arguments = parcel.request.arguments("--shard", f"{number}/{parcel.count}", "--json", "-")
        records: list[Record] = json.loads(run(arguments, parcel.request.stdin, folder)[0])
        return records[0]
