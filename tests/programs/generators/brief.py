"""Programs of one construct from the other generators, for a long campaign.

Each declares only the arrays that it names, reads them from its input and prints them whole. So nearly all
the time of compiling it goes to the random part.
"""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from generators import irregular, loops, nests, stencils
from generators.dice import Dice

Bounds = tuple[int, int]


@dataclass
class Array:
    kind: str
    bounds: list[Bounds]
    values: Sequence[float]  # to choose from, unless `is_listed`
    is_listed: bool = False
    is_shown: bool = True

    def shape(self) -> str:
        return ", ".join(f"{low}:{high}" for low, high in self.bounds)

    def size(self) -> int:
        return math.prod(max(high - low + 1, 0) for low, high in self.bounds)


@dataclass
class Sketch:
    sizes: dict[str, int]
    scalars: str  # their declarations
    arrays: dict[str, Array]
    work: str
    shown: str
    procedures: str = ""
    unknown: dict[str, int] = field(default_factory=dict)  # always read


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[a-z_]\w*", text))


def complete(sketch: Sketch, dice: Dice) -> tuple[str, str]:
    """The program, without its first line and its last, and its input."""
    procedures = [each for each in re.findall(r"(?ms)^.*?^end (?:subroutine|function)\n", sketch.procedures)
                  if re.findall(r"(\w+)\(", each)[0] in words_of(sketch.work)]
    named = words_of(sketch.work + "".join(procedures))
    arrays = {name: array for name, array in sketch.arrays.items() if name in named}
    is_dynamic = dice.small(0, 2) == 0
    unknown = {**sketch.unknown, **(sketch.sizes if is_dynamic else {}), "zero": 0}
    head = [f"integer :: {', '.join(unknown)}", sketch.scalars]
    head += [f"integer, parameter :: {name} = {size}" for name, size in sketch.sizes.items()
             if name not in unknown]
    start = [f"read *, {', '.join(unknown)}"]
    given = [" ".join(map(str, unknown.values()))]
    for name, array in arrays.items():
        if is_dynamic:
            head.append(f"{array.kind}, allocatable :: {name}({','.join(':' * len(array.bounds))})")
            start.append(f"allocate ({name}({', '.join(f'{a}:{b}+zero' for a, b in array.bounds)}))")
        else:
            head.append(f"{array.kind} :: {name}({array.shape()})")
        start.append(f"read *, {name}")
        values = array.values if array.is_listed else dice.random.choices(array.values, k=array.size())
        given.append(" ".join(map(str, values)))
    # Adding zero hides the sign of a zero, which MIN and MAX leave open.
    end = [f"print *, {name}{' + 0' * (array.kind == 'real')}" for name, array in arrays.items()
           if array.is_shown]
    lines = ["implicit none", *head, *start, sketch.work, f"print *, {sketch.shown}", *end,
             *["contains"] * bool(procedures), *procedures]
    return "\n".join(lines), "\n".join(given) + "\n"


class Loops(loops.Loops):
    def sketch(self) -> Sketch:
        side = loops.SIDE
        line = [(-side - 9, 3 * self.n + 3 * side + 9)]
        arrays = {name: Array("integer", line, range(-60, 200)) for name in loops.INTEGERS}
        arrays |= {name: Array("real", line, [each / 10 for each in range(-9, 99)]) for name in loops.REALS}
        arrays |= {name: Array("integer", [(0, side + 1)] * 2, range(-50, 100)) for name in loops.MATRICES}
        arrays["order"] = Array("integer", line, range(1, self.n + 1), is_shown=False)
        work = self.pick(self.array_statement, *[lambda: self.loop("i", self.body)] * 3,
                         lambda: self.loop("j", lambda: self.statements(2)))
        return Sketch({"n": self.n, "side": side}, "integer :: i = 0, j, k, s = 1, t = 2, u = 3, total = 0, "
                      "other = 0\nreal :: w = 0.7", arrays, work, "s, t, u, total, other, w + 1, i",
                      loops.PROCEDURES, {"m": self.small(1, 9), "two": 2})


class Nests(nests.Nests):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.n = self.random.choice([3, 17, 33, 48])

    def sketch(self) -> Sketch:
        n, values = self.n, range(256)
        grid, line = [(1 - nests.HALO, n + nests.HALO)] * 2, [(-2, n * n + 4 * n + 50)]
        arrays = {name: Array("integer", grid, values) for name in nests.GRIDS}
        arrays |= {name: Array("integer", grid, [0], is_shown=False) for name in nests.SCRATCH}
        arrays |= {name: Array("integer", [(0, n + 1), (0, 10), (0, n + 1)], values) for name in "xy"}
        arrays |= {"v": Array("integer", line, values), "w": Array("integer", line, values),
                   "unseen": Array("integer", line, values, is_shown=False),
                   "r": Array("integer", [(1, 3), *line], values),
                   "small": Array("integer", [(-3, 40)], values, is_shown=False)}
        work = self.pick(*[self.statement] * 12, self.pointwise)
        work = self.pick(work, work, f"do step = 1, {self.small(2, 3)}\n{work}\nend do")
        m = self.random.choice([n, n, n // 2, 1, self.small(1, n)])
        return Sketch({"n": n, "m": m}, "integer :: work(131) = 0, i, j, k, l, s = 0, pair(2), step = 0, "
                      "total = 0", arrays, work, "total", nests.PROCEDURES)


class Irregular(irregular.Irregular):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.n = self.random.choice([203, 900])
        self.rows = self.random.choice([9, 70, 150])

    def sketch(self) -> Sketch:
        lengths = self.random.choices(self.random.choice([range(11), [0, 1, 2] * 9 + [200], [0, 0, 0, 40]]),
                                      k=self.rows)
        first = list(itertools.accumulate(lengths, initial=self.small(1, 3)))
        finals = [each - self.small(1, 3) for each in first[1:]]
        line, rows, entries = [(1, self.n + 2)], [(1, self.rows)], [(1, first[-1])]
        words = self.random.choice([7, 64, 256, 300, 2048])
        table, results = [(1, words)], [(1, max(2 * first[-1], 2 * self.n + 4, words))]
        arrays = {"a": Array("integer", line, range(101)), "b": Array("integer", line, range(90)),
                  "c": Array("integer", line, range(-5, 45)),
                  "x": Array("real", line, [each / 4 for each in range(-8, 15)]),
                  "y": Array("real", line, [0, 0.5, 1]),
                  "o": Array("integer", results, [0]), "z": Array("real", results, [0]),
                  "h": Array("integer", table, range(3)), "g": Array("real", table, [0, 0.25]),
                  "e": Array("integer", entries, range(1, self.n + 1), is_shown=False),
                  "w": Array("real", entries, range(-1, 4)),
                  "p": Array("integer", rows, range(17)), "q": Array("real", rows, [0]),
                  "first": Array("integer", [(1, self.rows + 1)], first, is_listed=True),
                  "lengths": Array("integer", rows, lengths, is_listed=True),
                  "finals": Array("integer", rows, finals, is_listed=True)}
        return Sketch({"n": self.n, "rows": self.rows}, "integer :: i, j, k = 0, m = 0, s = 0, again\n"
                      "real :: t = 0", arrays, self.work(), "k, m, s, t + 0", unknown={"late": self.n})


class Stencils(stencils.Stencils):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        ranges = {1: [(900, 4000)], 2: [(30, 90), (20, 40)], 3: [(12, 24), (8, 12), (8, 10)]}
        self.sizes = [self.small(*each) for each in ranges[self.rank]]

    def machine(self) -> list[str]:
        """Grids that fit the SRF are not tiled."""
        return [*super().machine(), f"--set srf.size={self.pick('4KiB', '8KiB', '16KiB')}"]

    def sketch(self) -> Sketch:
        kind, steps = "real" if self.is_real else "integer", self.small(2, 9)
        grid = [(1 - stencils.GHOSTS, size + stencils.GHOSTS) for size in self.sizes]
        arrays = {name: Array(kind, grid, range(4096)) for name in "ab"}
        arrays |= {"work": Array(kind, grid, range(4096), is_shown=self.small(0, 4) == 0),
                   "levels": Array(kind, [*grid, (1, 2)], range(4096)),
                   "f": Array(kind, grid, range(61), is_shown=False),
                   "v": Array(kind, [(1, max(*self.sizes, 2 * steps))], range(23), is_shown=False)}
        return Sketch(dict(zip(stencils.SIZES, self.sizes), steps=steps),
                      "integer :: i, j, k, t = 1, gain = 2, total = 0, old = 1, new = 2, spare, worst = 0",
                      arrays, self.work(), "t, gain, total, old, new, worst")


def writer_for(seed: int) -> Loops | Nests | Irregular | Stencils:
    """A stencil takes several times as long to compile as the others, and so comes less often."""
    return Stencils(seed) if seed % 25 == 0 else (Loops, Nests, Irregular)[seed % 3](seed)
