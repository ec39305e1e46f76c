"""Runs of neighbouring nests on a staggered grid, with point sources and a probe in each step."""

from collections.abc import Sequence

from generators.composed.bodies import Bodies
from generators.composed.scopes import plus

FIELDS, COUNTERS, SIZES = "pquvz", "ijk", "lmn"
EXTENTS = [[(50, 600)], [(9, 70), (5, 14)], [(7, 21), (3, 7), (3, 6)]]
MOST_STEPS = 9

Span = tuple[int, int]  # from this subscript to the size plus that
CELLS, FACES = (1, 0), (0, 0)


class Staggered(Bodies):
    """Reals are rounded, but nothing sums them, and no update can give more than the largest of its terms."""

    lengths = (1, 1, 1, 2)
    plain_share = 0.3

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.rank, self.kind = self.random.choice([1, 2, 2, 3]), self.pick("integer", "real", "real")
        self.sizes = {size: max(self.extent(self.small(*usual)), 1)
                      for size, usual in zip(SIZES, EXTENTS[self.rank - 1])}
        axes = range(self.rank)
        faces = self.random.choice([FACES, FACES, (1, 1), *[(1, -1)] * (min(self.sizes.values()) > 1)])
        self.spans: dict[str, list[Span]] = {
            "p": [CELLS] * self.rank, "q": [self.random.choice([CELLS, (0, 1)])] * self.rank,
            "u": [faces if axis == 0 else CELLS for axis in axes],
            "v": [faces if axis == axes[-1] else CELLS for axis in axes], "z": [faces] * self.rank}
        for spans in dict.fromkeys(tuple(each) for each in self.spans.values()):
            bounds = tuple((low, plus(size, high)) for size, (low, high) in zip(self.sizes, spans))
            self.arrays([name for name in FIELDS if tuple(self.spans[name]) == spans], self.kind, bounds,
                        range(256))
        self.arrays(["probe", "signal"], self.kind, ((0, str(MOST_STEPS + 1)),), range(256))
        self.indices(i=0, j=0, k=0, tick=1, steps=self.extent(2, 3, 5, MOST_STEPS))

    def shifts(self, name: str, box: list[Span]) -> list[range]:
        """Along each axis, those that keep the box within the field."""
        return [range(max(low - first, -1), min(high - last, 1) + 1)
                for (low, high), (first, last) in zip(self.spans[name], box)]

    def reference(self, name: str, box: list[Span], shifts: Sequence[int], is_section: bool) -> str:
        places = [f"{first + shift}:{plus(size, last + shift)}" if is_section else plus(counter, shift)
                  for counter, size, (first, last), shift in zip(COUNTERS, self.sizes, box, shifts)]
        return f"{name}({', '.join(places)})"

    def difference(self, name: str, box: list[Span], is_section: bool) -> str:
        """Along one axis, where the field has room for it."""
        ranges = self.shifts(name, box)
        centre = [min(each, key=abs) for each in ranges]
        if not (axes := [axis for axis, each in enumerate(ranges) if len(each) > 1]):
            return self.reference(name, box, centre, is_section)
        axis = self.random.choice(axes)
        ends = [self.reference(name, box, [*centre[:axis], shift, *centre[axis + 1:]], is_section)
                for shift in self.random.sample(ranges[axis], 2)]
        return f"({ends[0]} - {ends[1]})"

    def update(self, name: str) -> str:
        spans = self.spans[name]
        box = [self.random.choice([span, span, CELLS, (1, -1), (2, 0), (2, -1)]) for span in spans]
        box = [(max(first, low), min(last, high)) for (first, last), (low, high) in zip(box, spans)]
        is_section = self.chance(0.25)
        fitting = [each for each in FIELDS
                   if all(self.shifts(each, box)) and (each != name or self.chance(0.15))]
        target = self.reference(name, box, [0] * self.rank, is_section)
        terms = " + ".join(self.difference(self.random.choice(fitting or [name]), box, is_section)
                           for _ in range(self.small(1, 2)))
        if self.kind == "integer":
            text = f"{target} = iand({f'{target} + ' * self.chance(0.85)}{terms}, 255)"
        else:
            text = f"{target} = {f'0.6 * {target} ' * self.chance(0.85)}- 0.1 * ({terms})"
        for counter, size, (first, last) in zip(COUNTERS * (not is_section), self.sizes, box):
            bounds = self.pick(*[f"{first}, {plus(size, last)}"] * 15, f"{plus(size, last)}, {first}, -1")
            text = f"do {counter} = {bounds}\n{text}\nend do"
        return text

    def point(self, name: str, edge: int = -1) -> str:
        """Or, along all axes but that of the edge, the whole of the field."""
        places = []
        for axis, (size, (low, high)) in enumerate(zip(self.sizes, self.spans[name])):
            ends = [str(low), plus(size, high)]
            within = [f"({size}+1)/2", str(self.small(low, self.sizes[size] + high))] * 2
            choices = ends + within if edge < 0 else ends if axis == edge else [":"]
            places.append(self.pick(*choices))
        return f"{name}({', '.join(places)})"

    def source(self, names: list[str], clock: str) -> str:
        point, pulse = self.point(self.pick(*names)), self.pick(clock, f"signal({clock})")
        added = f"iand({point} + {pulse}, 255)" if self.kind == "integer" else f"{point} + {pulse}"
        return f"{point} = {self.pick(added, added, pulse)}"

    def construct(self) -> str:
        """It has a time loop of its own, or relies on the program's."""
        clock, count = self.pick("tick", "tick", "step"), self.small(2, 5)
        names = self.random.sample(FIELDS * self.random.choice([1, 1, 2]), count)
        body = [self.update(name) for name in names]
        extras = [self.source(names, clock) for _ in range(self.random.choice([0, 1, 1, 2]))]
        extras += [f"{self.point(self.pick(*names), self.small(0, self.rank - 1))} = 0"] * self.chance(0.25)
        extras += [f"probe({clock}) = {self.point(self.pick(*names))}"] * self.chance(0.8)
        for extra in extras:
            body.insert(self.random.choice([len(body), self.small(0, len(body))]), extra)
        if clock == "step":
            return "\n".join(body)
        return "\n".join([f"do tick = 1, {self.pick('steps', str(self.small(2, 6)))}", *body, "end do"])
