"""Short statements on arrays of one shape and of mixed types, with one to three dimensions and no halo."""

from collections.abc import Sequence

from generators.composed.bodies import Bodies

ARRAYS, SCALARS, COUNTERS, SIZES = "abcd", "su", "ijk", "lmn"
KINDS = [*["integer"] * 24, *["real"] * 14, "real(8)", "integer(8)"]
EXTENTS: list[list[tuple[int, ...]]] = [
    [(64, 150, 333, 700)], [(8, 24, 50, 100), (3, 6, 11)], [(8, 13, 32), (3, 4, 7), (3, 5)]]


class Grids(Bodies):
    """Every value is a whole number from 0 to 255, so sums of reals are exact."""

    lengths: Sequence[int] = (1, 2, 2, 3, 3)
    ranks: Sequence[int] = (1, 1, 2, 2, 3)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.rank = self.random.choice(self.ranks)
        self.sizes = {size: self.extent(*usual) for size, usual in zip(SIZES, EXTENTS[self.rank - 1])}
        kinds = {name: self.pick(*KINDS) for name in ARRAYS}
        for kind in dict.fromkeys(kinds.values()):
            self.arrays([name for name in ARRAYS if kinds[name] == kind], kind,
                        tuple((1, size) for size in self.sizes), range(256))
        for name in SCALARS:
            self.scalars(self.pick("integer", "real"), **{name: self.small(0, 255)})
        self.scalars("integer", total=0)
        self.indices(i=0, j=0, k=0, place=0)

    def value(self, terms: list[str]) -> str:
        text = " + ".join(self.pick("", "", "3 * ") + term for term in terms)
        return terms[0] if len(terms) == 1 and self.chance(0.5) else f"iand(int({text}), 255)"

    def element(self, margins: list[int]) -> str:
        """Within the array, where each counter keeps its margin from both ends."""
        places = [f"{size}+1-{counter}" if self.chance(0.05) else
                  f"{counter}{self.small(-margin, margin) * self.small(0, 1):+}".removesuffix("+0")
                  for counter, size, margin in zip(COUNTERS, self.sizes, margins)]
        return f"{self.pick(*ARRAYS)}({', '.join(places)})"

    def statement(self, margins: list[int]) -> str:
        def terms() -> list[str]:
            others = [self.pick(*[self.element(margins)] * 5, *SCALARS, *COUNTERS[:self.rank], "step")
                      for _ in range(self.small(0, 2))]
            return [self.element(margins), *others]

        element, scalar, order = self.element(margins), self.pick(*SCALARS), self.pick("<", ">", ">=")
        assignment = f"{element} = {self.value(terms())}"
        return self.pick(
            *[assignment] * 6, f"if ({self.element(margins)} {order} {scalar}) {assignment}",
            f"{scalar} = {self.value(terms())}\n{element} = {self.value([scalar, *terms()[1:]])}",
            f"{element} = {self.value([scalar])}\n{scalar} = {self.element(margins)}",
            f"if ({element} {order} {scalar}) then\n{scalar} = {element}\nplace = i\nend if",
            f"total = ieor(total, int({element}) + i)")

    def nest(self) -> str:
        margins = [self.random.choice([0, 1, 1, 2][:4 if axis == 0 else 2]) for axis in range(self.rank)]
        text = "\n".join(self.statement(margins) for _ in range(self.random.choice([1, 1, 1, 2])))
        loops = list(zip(COUNTERS, self.sizes, margins))
        if self.chance(0.2):
            self.random.shuffle(loops)
        for counter, size, margin in loops:
            first, last = 1 + margin, f"{size}-{margin}".removesuffix("-0")
            bounds = self.pick(*[f"{first}, {last}"] * 8, f"{last}, {first}, -1", f"{first}, {last}, 2")
            text = f"do {counter} = {bounds}\n{text}\nend do"
        return text + "\ntotal = ieor(total, place)" * ("place" in text)

    def sections(self, count: int) -> list[str]:
        """Of one shape."""
        if self.chance(0.6):
            return self.random.choices(ARRAYS, k=count)
        triplets = [self.random.choice([[":"], [":", ":", f"{size}:1:-1"], ["2:", f":{size}-1"],
                                        [f":{size}-1:2", "2::2"]]) for size in self.sizes]
        return [f"{self.pick(*ARRAYS)}({', '.join(self.pick(*each) for each in triplets)})"
                for _ in range(count)]

    def array_statement(self) -> str:
        target, mask, *sources = self.sections(self.small(3, 4))
        return self.pick(*[f"{target} = {self.value([target, *sources])}"] * 3,
                         *[f"{target} = {self.value(sources)}"] * 2,
                         f"where ({mask} > 99) {target} = {self.value(sources)}",
                         f"total = ieor(total, int(sum({target})))",
                         f"total = ieor(total, count({target} > {mask}))")

    def face(self) -> str:
        """One subscript is fixed, which leaves a single element of a vector."""
        fixed = self.pick(*self.sizes)

        def face() -> str:
            places = [self.pick("1", size) if size == fixed else ":" for size in self.sizes]
            return f"{self.pick(*ARRAYS)}({', '.join(places)})"

        folded = f"iand(int(sum({self.pick(*ARRAYS)}, {SIZES.index(fixed) + 1})), 255)"
        value = self.value([self.pick("0", "step", face, face, folded)])
        return f"if ({fixed} > 0) " * (self.sizes[fixed] == 0) + f"{face()} = {value}"

    def construct(self) -> str:
        return self.pick(*[self.nest] * 3, *[self.array_statement] * 2, self.face)


class Records(Grids):
    """Most statements read several fields of one record, and write a field of that one or of a neighbour."""

    layout = "record"
    lengths = (1, 1, 2)
    ranks = (1, 1, 1, 2)

    def statement(self, margins: list[int]) -> str:
        if self.chance(0.25):
            return super().statement(margins)
        target, *sources = self.random.sample(ARRAYS, self.small(3, 4))
        here = ", ".join(COUNTERS[:self.rank])
        there = here.replace("i", f"i{self.random.choice([-1, 1]) * margins[0]:+}")
        return f"{target}({there}) = {self.value([f'{each}({here})' for each in sources])}"

    def construct(self) -> str:
        return self.pick(self.nest, self.nest, super().construct)


class Residents(Grids):
    """Sweeps and boundary conditions, repeated on sections that a procedure could keep in the SRF."""

    layout, dummy = "sections", "assumed_shape"
    lengths = (1,)
    ranks = (2, 2, 2, 3)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.indices(again=0)

    def sweep(self) -> str:
        target, source = self.random.sample(ARRAYS, 2)
        return f"{target} = {self.value([target, source])}"

    def construct(self) -> str:
        body = [self.face(), self.sweep(), self.pick("", self.face, self.sweep, super().construct)]
        if self.chance(0.25) and min(self.sizes.values()) > 0:  # one array decides whether another is swept
            corner = f"{self.pick(*ARRAYS)}({', '.join('1' * self.rank)})"
            body.append(f"do place = 1, iand(int({corner}), 3)\n{self.sweep()}\nend do")
        self.random.shuffle(body)
        return "\n".join([f"do again = 1, {self.small(2, 4)}", *body, "end do"])
