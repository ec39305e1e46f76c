"""The variables of imperfect nests, and expressions of them.

An array has a column for each iteration of the outer loops, along which the inner loops run. Elements are
whole numbers from 0 to 255, so sums of reals are exact. A subscript is within bounds under any IF or none.
"""

import math
from collections.abc import Sequence

from generators.composed.bodies import Bodies, Variable
from generators.composed.scopes import INNER_COUNTERS, INNER_SIZES, OUTER, Array, Dimension, Scope, plus

BYTES = range(256)
TEMPORARIES = ("s", "u")
ACCUMULATORS = ("acc", "acc2")  # by depth
TABLES = ("weights", "places", "shifts")  # never written, and a procedure may have them as constants
MOST_ELEMENTS = 4000  # of an array of columns without its halo, unless the columns are very long


class Columns(Bodies):
    heights: Sequence[int] = (1, 2, 3, 3, 4, 5, 5, 7, 8, 9, 9, 12, 16, 19, 27, 33, 40)
    indirect_share = 0.02  # of the subscripts and the terms

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        height = self.small(100, 300) if self.chance(0.05) else self.random.choice(self.heights)
        most = min(600, max(MOST_ELEMENTS // height, 21))
        outer = self.outer_extents(self.small(min(50, most - 4), most))
        self.sizes = dict(zip(OUTER, outer), m=height, m2=self.small(2, 9 if height < 10 else 3))
        halo = self.random.choice([0, 0, 0, 1]) if len(outer) < 3 else 0
        self.outer = [Dimension(size, halo) for size in list(OUTER)[:len(outer)]]
        self.place = self.random.choice([0, 0, len(outer), len(outer), self.small(0, len(outer))])
        self.usual_kind = self.pick("integer", "real")

        column = Dimension("m", self.random.choice([0, 0, 1, 3]))
        self.columns = [self.array(name, self.with_outer(column), kin="a") for name in "abc"]
        self.points = [self.array(name, self.outer, kin="p") for name in "pq"]
        has_blocks = math.prod(self.sizes.values()) <= 2 * MOST_ELEMENTS and self.chance(0.5)
        block = self.random.sample([Dimension("m"), Dimension("m2")], 2)
        self.blocks = [self.array(name, self.with_outer(*block), kin="e") for name in "ef" * has_blocks]
        self.tables = [self.array("weights", [column]), *[self.array("matrix", block)] * self.chance(0.3)]
        self.array("places", [Dimension("m")], "integer", range(1, height + 1))
        self.array("shifts", [Dimension("m")], "integer", self.random.choice([range(-1, 2), range(-3, 4)]))
        self.spans = self.array("spans", self.outer, "integer", range(height + 1))
        self.words = self.random.choice([256, 1024, 2048])
        self.arrays(["large"], self.kind(), ((0, str(self.words - 1)),), BYTES)
        self.add_scalars()

    def outer_extents(self, total: int) -> list[int]:
        rank = self.random.choice([1, 1, 1, 2, 2, 3])
        others = [self.small(2, round(total ** (1 / rank))) for _ in range(rank - 1)]
        extents = [max(self.extent(total // math.prod(others)), 1), *others]
        return self.random.sample(extents, rank) if self.chance(0.3) else extents

    def add_scalars(self) -> None:
        """A private one that is printed has its last value used, so few are."""
        shown = self.random.choice([0, 0, 0, 0.3])
        for name in (*TEMPORARIES, *ACCUMULATORS):
            self.add(Variable(name, self.kind(), (), [self.small(0, 255)], is_shown=self.chance(shown)))
        for name in (*OUTER.values(), *INNER_COUNTERS):
            self.add(Variable(name, "integer", (), [0], is_shown=self.chance(shown), is_index=True))
        self.scalars("integer", digest=0)
        self.scalars(self.kind(), total=0, gain=self.small(0, 255))
        self.indices(last=self.random.choice([self.sizes["m"], self.small(0, self.sizes["m"])]))

    def kind(self) -> str:
        return self.usual_kind if self.chance(0.8) else self.pick("integer", "real")

    def with_outer(self, *inner: Dimension) -> list[Dimension]:
        place = self.place if self.chance(0.9) else self.small(0, len(self.outer))
        return [*self.outer[:place], *inner, *self.outer[place:]]

    def array(self, name: str, dimensions: Sequence[Dimension], kind: str = "",
              values: Sequence[object] = BYTES, kin: str = "", is_shown: bool = True) -> Array:
        kind, bounds = kind or self.kind(), tuple(each.bounds() for each in dimensions)
        self.add(Variable(name, kind, bounds, values, is_shown=is_shown, kin=kin and f"{kin} {kind}"))
        return Array(name, tuple(dimensions))

    # Subscripts

    def fixed(self, size: str) -> str:
        return self.pick("1", size, str(self.small(1, self.sizes[size])))

    def outer_subscript(self, scope: Scope, dimension: Dimension, is_source: bool) -> str:
        size = dimension.size
        loop = next((each for each in scope.loops if each.size == size), None)
        if not loop:
            return self.fixed(size)
        if is_source and self.chance(self.indirect_share):
            shift = self.pick(str(self.small(1, 3)), *[f"shifts({self.along(scope, Dimension('m'))})"] * 3)
            return f"modulo({loop.counter} {self.pick('+', '-')} {shift} - 1, {size}) + 1"
        reach = (loop.margin + dimension.halo) * (is_source and self.chance(0.4))
        return plus(loop.counter, self.small(-reach, reach))

    def along(self, scope: Scope, dimension: Dimension) -> str:
        """An inner subscript that does not depend on data."""
        if not (loops := [each for each in scope.loops if each.size == dimension.size]):
            return self.fixed(dimension.size)
        loop = self.random.choice([*loops, loops[-1]])
        if self.chance(0.04):
            return f"{loop.size}+1-{loop.counter}"
        reach = min(loop.margin + dimension.halo, 3) * self.chance(0.45)
        return plus(loop.counter, self.small(-reach, reach))

    def indirect(self, scope: Scope, size: str) -> str:
        place, datum = self.along(scope, Dimension(size)), self.element(scope, is_direct=True)
        choices = [f"1 + mod(int({datum}), {size})", f"min(1 + int({datum}) / 16, {size})",
                   f"modulo({place}{self.small(-3, 2):+}, {size}) + 1"]
        tabled = [f"places({place})", f"places({place})", f"modulo({place} + shifts({place}), m) + 1"]
        return self.pick(*choices, *tabled * (size == "m"))

    def reference(self, scope: Scope, array: Array, *inner: str, is_source: bool = False) -> str:
        """With the given inner subscripts."""
        given = iter(inner)
        places = [next(given) if each.size in INNER_SIZES else self.outer_subscript(scope, each, is_source)
                  for each in array.dimensions]
        return f"{array.name}({', '.join(places)})"

    def element_of(self, scope: Scope, array: Array, is_source: bool = False, is_direct: bool = False) -> str:
        inner = [self.indirect(scope, each.size) if not is_direct and self.chance(self.indirect_share)
                 else self.along(scope, each) for each in array.inner()]
        return self.reference(scope, array, *inner, is_source=is_source)

    # Expressions

    def suited(self, scope: Scope, arrays: list[Array]) -> Array:
        """Most often one that has a dimension for the innermost loop, and a loop for each dimension."""
        sizes = [each.size for each in scope.inner_loops()]
        weights = [(1 + 4 * (set(each.inner_sizes()) <= set(sizes))) *
                   (1 + 4 * (set(sizes[-1:]) <= set(each.inner_sizes()))) for each in arrays]
        return self.random.choices(arrays, weights)[0]

    def element(self, scope: Scope, is_direct: bool = False) -> str:
        array = self.suited(scope, scope.sources + scope.targets)
        return self.element_of(scope, array, array in scope.sources, is_direct)

    def target(self, scope: Scope) -> str:
        return self.element_of(scope, self.suited(scope, scope.targets))

    def term(self, scope: Scope) -> str:
        if not scope.is_callee and self.chance(self.indirect_share):
            place = f"{self.small(1, 9)} * int({self.element(scope)}) + {self.scalar(scope, 'int({})')}"
            return f"large(iand({place}, {self.words - 1}))"
        return self.scalar(scope) if self.chance(0.3) else self.element(scope)

    def scalar(self, scope: Scope, form: str = "{}") -> str:
        others = ["given"] if scope.is_callee else ["gain", "step"]
        return form.format(self.pick(*scope.scalars * 3, *(each.counter for each in scope.loops), *others))

    def value(self, scope: Scope, *terms: str) -> str:
        """From 0 to 255. It depends on each of the given terms, or else on an element."""
        parts = [*(terms or [self.element(scope)]), *(self.term(scope) for _ in range(self.small(0, 2)))]
        if not terms and self.chance(0.12):
            return self.pick(parts[0], f"abs({parts[0]} - {self.element(scope)})",
                             f"merge(int({parts[0]}), {self.small(0, 255)}, {self.condition(scope)})")
        text = parts[0] + "".join(self.pick(" + ", " + ", " - ", " + 3 * ") + each for each in parts[1:])
        return f"iand(int({text}), 255)"

    def condition(self, scope: Scope) -> str:
        element = self.element(scope)
        return self.pick(*[f"{element} {self.pick('<', '>')} {self.small(40, 215)}"] * 3,
                         f"{element} >= {self.term(scope)}",
                         f"mod({self.scalar(scope, 'int({})')}, {self.small(2, 3)}) /= 0")
