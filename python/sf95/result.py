"""One run. The names are those of the JSON, which docs/results.md describes."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from sf95.command import Option, Sources, arguments_of, pass_on_warnings, run

Record = dict[str, Any]


@dataclass(frozen=True)
class Strip:
    line: int
    size: int
    words: int
    shape: list[int]
    limited_by: str


@dataclass(frozen=True)
class Kernel:
    name: str
    line: int
    ii: int | None
    min_ii: int | None
    bound: str
    calls: int
    cycles: int


@dataclass(frozen=True)
class Region:
    file: str
    line: int
    last_line: int
    cycles: int
    predicted_cycles: int | None
    breakdown: dict[str, int]
    busy: dict[str, int]
    limit: str
    kernels: list[Kernel]
    strip: Strip | None


@dataclass(frozen=True)
class Loop:
    file: str
    line: int
    cycles: int
    runs_on: str
    limit: str
    busy: dict[str, int]
    strip: Strip | None
    gave_up: list[dict[str, str]]


@dataclass(frozen=True)
class Result:
    cycles: int
    predicted_cycles: int | None
    seconds: float
    gflops: float
    limit: str
    breakdown: dict[str, int]
    busy: dict[str, int]
    flops: dict[str, int]
    words: dict[str, int]
    streamed_fraction: float
    srf_peak_bytes: int
    footprint_words: int
    strip: Strip | None
    stop_code: int
    truncated: bool
    area: dict[str, float] = field(repr=False)
    energy: dict[str, float] = field(repr=False)
    watts: float
    advice: list[str]
    sensitivity: list[Record] = field(repr=False)
    loops: list[Loop] = field(repr=False)
    regions: list[Region] = field(repr=False)
    kernels: list[Kernel] = field(repr=False)
    output: str = field(repr=False)
    report: str = field(repr=False, compare=False)  # all of standard error, with any remarks
    json: Record = field(repr=False, compare=False)

    def __getitem__(self, name: str) -> Any:
        """Any key of the JSON, as in result["dram.row_hit_rate"]."""
        return lookup(self.json, name)


def lookup(record: Record, name: str) -> Any:
    value: Any = record
    for key in name.split("."):
        value = None if value is None else value[key]
    return value


Part = TypeVar("Part", Strip, Kernel, Loop, Region, Result)


def build(kind: type[Part], record: Record) -> Part:
    """Keys that a later sf95c adds are passed over."""
    values = {each.name: record[each.name] for each in fields(kind)}
    if values.get("strip"):
        values["strip"] = build(Strip, values["strip"])
    if "kernels" in values:
        values["kernels"] = [build(Kernel, each) for each in values["kernels"]]
    if "loops" in values:
        values["loops"] = [build(Loop, each) for each in values["loops"]]
    if "regions" in values:
        values["regions"] = [build(Region, each) for each in values["regions"]]
    return kind(**values)


def simulate(sources: Sources, *, input: str = "", **options: Option) -> Result:
    """Compiles and runs one file, or the list of files of one program, with `input` as its standard input.

    Each option is one of sf95c's: strip_size=512 is --strip-size 512, direct=True is --direct, and
    set={"srf.size": "64KiB"} is --set srf.size=64KiB. A list repeats its option. `define` is -D, `include`
    is -I, and `args` are the program's own. Raises `Error` if there is no result.
    """
    output, report = run(arguments_of(sources, options, ["--simulate", "--json", "-"]), input)
    pass_on_warnings(report)
    record = json.loads(output)
    return build(Result, {"sensitivity": [], **record, "report": report, "json": record})
