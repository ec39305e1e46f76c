"""Views: how one scope spells the references to an abstract variable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from generators.composed.bodies import NAME, Variable


@dataclass(frozen=True)
class Axis:
    """Subscript s of the variable is subscript `step` * s + `shift` of its storage."""

    step: int = 1
    shift: str = ""  # with its sign

    def at(self, subscript: str) -> str:
        return (subscript if self.step == 1 else f"{self.step}*({subscript})") + self.shift

    def triplet(self, first: str, last: str, step: str) -> str:
        stride = f":{self.step}*({step})" if step else f":{self.step}" * (self.step != 1)
        return f"{self.at(first)}:{self.at(last)}{stride}"


@dataclass(frozen=True)
class View:
    variable: Variable
    base: str  # the declared name
    pattern: str = ""  # has {} for each subscript; without one, the base has the variable's own bounds
    axes: Sequence[Axis] = ()
    is_contiguous: bool = False  # visibly so: no compiler copies it for an explicit-shape dummy
    is_pointer: bool = False
    is_field: bool = False

    def whole(self) -> str:
        return self.part([":"] * len(self.variable.bounds)) if self.pattern else self.base

    def first(self) -> str:
        return self.part([str(low) for low, _ in self.variable.bounds])

    def part(self, subscripts: list[str]) -> str:
        if not self.pattern:
            return f"{self.base}({', '.join(subscripts)})"
        places = []
        for subscript, axis, (low, high) in zip(subscripts, self.axes, self.variable.bounds, strict=True):
            first, *rest = split(subscript, ":")
            places.append(axis.triplet(first or str(low), rest[0] or high, "".join(rest[1:])) if rest
                          else axis.at(first))
        return self.pattern.format(*places)


def split(text: str, separator: str) -> list[str]:
    """At the separators outside parentheses."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts]


def closing(text: str, opening: int) -> int:
    end = text.index(")", opening)
    while text.count("(", opening, end) > text.count(")", opening, end + 1):
        end = text.index(")", end + 1)
    return end


def spelled(text: str, views: Mapping[str, View]) -> str:
    """The text with each reference to an abstract variable as its view spells it."""
    parts, done = [], 0
    for name in NAME.finditer(text):
        if name.start() < done or name[0] not in views:
            continue
        parts.append(text[done:name.start()])
        done = name.end()
        if text.startswith("(", done):
            end = closing(text, done)
            parts.append(views[name[0]].part(split(spelled(text[done + 1:end], views), ",")))
            done = end + 1
        else:
            parts.append(views[name[0]].whole())
    return "".join(parts) + text[done:]
