"""The designs among which a search chooses."""

import itertools
import json
from collections.abc import Iterator, Mapping
from typing import Any

from sf95.command import Option, Sources, run
from sf95.request import Keys, file_of, request_of
from sf95.result import Record

Design = tuple[int, ...]  # the number of each key's value


def changes_the_work(key: str) -> bool:
    return key in ("program", "args") or key.startswith(("param.", "define."))


class Space:
    """The designs, and the problems that each must run. It asks sf95c, without running anything."""

    def __init__(self, sources: Sources, keys: Keys, options: Mapping[str, Option], folder: str) -> None:
        self.sources, self.options, self.folder = sources, options, folder
        self.problems = {key: values for key, values in keys.items() if changes_the_work(key)}
        self.values = {key: self.values_of(key, keys[key]) for key in keys if key not in self.problems}
        if not self.values:
            raise ValueError("a search needs a key of the machine or the compiler, such as srf.size")

    def plan(self, keys: Keys, **options: Option) -> list[Record]:
        request = request_of(self.sources, {**self.problems, **keys}, {**self.options, **options}, "")
        return [each["sweep"] for each in json.loads(run(request.arguments("--dry-run"), "")[0])["points"]]

    def values_of(self, key: str, values: Any) -> list[Any]:
        found = list(dict.fromkeys(each[key] for each in self.plan({key: values}, where=None)))
        return found if any(isinstance(each, str) for each in found) else sorted(found)

    def settings(self, design: Design) -> dict[str, Any]:
        return {key: values[number] for (key, values), number in zip(self.values.items(), design)}

    def design_of(self, row: Mapping[str, Any]) -> Design:
        return tuple(values.index(row[key]) for key, values in self.values.items())

    def points(self, designs: list[Design]) -> list[Record]:
        """The settings of each run of those of them that pass the tests of `where`."""
        return self.plan({}, points=file_of(map(self.settings, designs), self.folder))

    def allowed(self, designs: list[Design]) -> set[Design]:
        return set(map(self.design_of, self.points(designs))) if designs else set()

    def neighbours(self, design: Design) -> Iterator[Design]:
        """A step in one key, or a trade of one key against another."""
        axes = range(len(design))
        trades = ({up: 1, down: -1} for up, down in itertools.permutations(axes, 2))
        for change in (*({up: 1} for up in axes), *trades, *({down: -1} for down in axes)):
            other = tuple(number + change.get(axis, 0) for axis, number in enumerate(design))
            if all(0 <= number < len(values) for number, values in zip(other, self.values.values())):
                yield other
