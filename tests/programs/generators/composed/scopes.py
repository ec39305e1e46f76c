"""What a statement of an imperfect nest may name: the loops around it, and the data that it may use."""

from dataclasses import dataclass, field, replace

OUTER = {"nj": "j", "nk": "k", "nl": "l"}  # each size has its counter
INNER_SIZES = ("m", "m2")
INNER_COUNTERS = ("i", "ii")  # by depth, along either size


def plus(text: str, offset: int) -> str:
    return f"{text}{offset:+}" if offset else text


@dataclass(frozen=True)
class Dimension:
    """It runs from 1 to its size, and for the halo beyond each end."""

    size: str
    halo: int = 0

    def bounds(self) -> tuple[int, str]:
        return 1 - self.halo, plus(self.size, self.halo)


@dataclass(frozen=True)
class Array:
    name: str
    dimensions: tuple[Dimension, ...]

    def inner(self) -> tuple[Dimension, ...]:
        return tuple(each for each in self.dimensions if each.size in INNER_SIZES)

    def inner_sizes(self) -> list[str]:
        return [each.size for each in self.inner()]


@dataclass(frozen=True)
class Loop:
    """Its counter keeps the margin from 1 and from the size."""

    counter: str
    size: str
    margin: int
    label: str

    def around(self, bounds: str, body: str) -> str:
        """It has a name only if a CYCLE or an EXIT needs one."""
        if self.label in body.split():
            return f"{self.label}: do {self.counter} = {bounds}\n{body}\nend do {self.label}"
        return f"do {self.counter} = {bounds}\n{body}\nend do"


@dataclass
class Scope:
    """Outer iterations are independent while no array is both a source and a target."""

    sources: list[Array]  # read anywhere
    targets: list[Array]  # read and written, in the outer iteration's own part
    scalars: list[str] = field(default_factory=list)  # those that surely have a value from this iteration
    loops: tuple[Loop, ...] = ()
    iterations: int = 1  # at most, of all the loops around it, those of callers too
    is_callee: bool = False  # the arrays are dummies, and the nest's own variables are out of sight

    def branch(self) -> "Scope":
        """What is defined in it is not defined after it."""
        return replace(self, sources=[*self.sources], targets=[*self.targets], scalars=[*self.scalars])

    def inside(self, loop: Loop, trips: int) -> "Scope":
        return replace(self.branch(), loops=(*self.loops, loop), iterations=self.iterations * trips)

    def inner_loops(self) -> list[Loop]:
        return [each for each in self.loops if each.size in INNER_SIZES]

    def outer_loops(self) -> list[Loop]:
        return [each for each in self.loops if each.size in OUTER]

    def depth(self) -> int:
        return len(self.inner_loops())
