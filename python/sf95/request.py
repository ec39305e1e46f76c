"""What a sweep asks of sf95c."""

import csv
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sf95.command import Option, PathName, Sources, Value, arguments_of, text_of, texts_of

Keys = Mapping[str, Value | Iterable[Value]]
Points = PathName | Iterable[Mapping[str, Value]]


@dataclass(frozen=True)
class Request:
    """It holds only texts, so it can be used again and sent anywhere."""

    sources: list[str]
    keys: dict[str, str]
    options: dict[str, bool | list[str]]
    stdin: str

    def arguments(self, *own: str) -> list[str]:
        sweeps = [word for key, values in self.keys.items() for word in ("--sweep", f"{key}={values}")]
        return arguments_of(self.sources, self.options, [*sweeps, *own])


def values_of(key: str, values: Value | Iterable[Value]) -> str:
    texts = texts_of(values)
    if not isinstance(values, str) and any("," in each for each in texts):
        raise ValueError(f"a value of {key} has a comma, which sf95c would take for the start of another")
    return ",".join(texts)


def file_of(points: Points, folder: str) -> PathName:
    """Rows, or a DataFrame of them, are written to a file in the folder."""
    if isinstance(points, (str, os.PathLike)):
        return points
    rows: list[Any] = points.to_dict("records") if hasattr(points, "to_dict") else list(points)
    if not rows or any(each.keys() != rows[0].keys() for each in rows):
        raise ValueError("`points` needs one row or more, all with the same keys")
    path = Path(folder, "points.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *([text_of(row[key]) for key in rows[0]] for row in rows)])
    return path


def request_of(sources: Sources, keys: Keys, options: Mapping[str, Option], stdin: str) -> Request:
    if not keys and not options.get("points"):
        raise ValueError("a sweep needs `points`, or a key as in {'srf.size': '16KiB:1MiB:x2'}")
    return Request(texts_of(sources), {key: values_of(key, values) for key, values in keys.items()},
                   {name: each if isinstance(each, bool) else texts_of(each)
                    for name, each in options.items()}, stdin)
