"""Imperfect nests with work arrays: those that are private to an outer iteration, and those that nearly are.

A work array is not printed, since that would use its last value. What it holds reaches an array that is.
"""

from collections.abc import Sequence
from dataclasses import replace

from generators.composed.imperfect import Imperfect, Nest
from generators.composed.inner_loops import Maker
from generators.composed.scopes import Array, Dimension, Scope, plus


class WorkArrays(Imperfect):
    heights: Sequence[int] = (3, 3, 4, 5, 6, 8, 9, 9, 13, 16, 19, 27, 33, 40, 70)
    indirect_share = 0.05
    tie_share = 0.12
    outlined_share = 0.4
    near_miss_share = 0.35

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        plane = self.random.sample([Dimension("m"), Dimension("m2")], 2)
        shapes = {"w": [Dimension("m")], "v": [Dimension("m", self.small(0, 1))], "plane": plane}
        self.work = [self.array(name, dimensions, kin="w", is_shown=self.chance(0.05))
                     for name, dimensions in shapes.items()]
        self.row = self.array("row", [Dimension("m")], is_shown=False)
        self.own |= {*shapes, "row"}

    def sweep(self, scope: Scope, array: Array, bounds: str = "", guard: str = "",
              is_use: bool = False) -> str:
        """Writes or uses each element but the halo's; along `m`, those that the bounds and guard let by."""
        inside, loops = scope, []
        for size in self.random.sample(array.inner_sizes(), len(array.dimensions)):
            loop, inside = self.new_loop(inside, size)
            loops.append(loop)
        counters = {each.size: each.counter for each in loops}
        element = self.reference(inside, array, *(counters[size] for size in array.inner_sizes()))
        if is_use:
            target = self.target(inside)
            text = f"{target} = {self.value(inside, target, element)}"
        else:
            text = f"{guard.format(self.condition(inside))}{element} = {self.value(inside)}"
        for loop in reversed(loops):
            whole = self.pick(*[f"1, {loop.size}"] * 4, f"{loop.size}, 1, -1")
            text = loop.around(bounds if bounds and loop.size == "m" else whole, text)
        return text

    def slice_at(self, scope: Scope, array: Array, place: str) -> str:
        """An element of a vector, or a line of a plane."""
        return self.reference(scope, array, *(place if size == "m" else ":" for size in array.inner_sizes()))

    def halo(self, scope: Scope, array: Array) -> list[str]:
        ends = ("0", "m+1") * array.dimensions[0].halo
        return [f"{array.name}({end}) = {self.value(scope)}" for end in ends]

    def fill(self, scope: Scope, array: Array) -> str:
        """Every element, without reading any before it is written."""
        def by_recurrence() -> str:
            loop, inside = self.new_loop(scope, "m")
            here, before = (self.slice_at(scope, array, each) for each in ("i", "i-1"))
            return (f"{self.slice_at(scope, array, '1')} = {self.value(scope)}\n"
                    + loop.around("2, m", f"{here} = {self.value(inside, before)}"))

        def by_parts() -> str:
            ends = [f"{self.slice_at(scope, array, end)} = {self.value(scope)}" for end in ("1", "m")]
            return "\n".join(self.random.sample([*ends, self.sweep(scope, array, "2, m-1")], 3))

        text = self.pick(
            *[lambda: self.sweep(scope, array)] * 6, by_recurrence, by_parts,
            lambda: f"{array.name} = {self.pick('0', self.value(scope))}\n{self.scatter(scope, array)}",
            lambda: "\n".join(self.sweep(scope, array, each) for each in ("1, m, 2", "2, m, 2")),
            lambda: (f"if ({self.condition(scope)}) then\n{self.sweep(scope, array)}\nelse\n"
                     f"{self.sweep(scope, array)}\nend if"))
        return "\n".join([text, *self.halo(scope, array)])

    def scatter(self, scope: Scope, array: Array) -> str:
        """Adds to elements that the data choose, as a histogram does."""
        loop, inside = self.new_loop(scope, "m")
        places = [self.indirect(inside, size) for size in array.inner_sizes()]
        element = self.reference(inside, array, *places)
        return loop.around(self.bounds(scope, loop), f"{element} = {self.value(inside, element, '1')}")

    def consume(self, scope: Scope, array: Array) -> str:
        """Into an array that outlives the iteration."""
        def statement(inside: Scope) -> str:
            lasting = replace(inside, targets=[each for each in inside.targets if each not in self.work])
            target = self.target(lasting)
            return f"{target} = {self.value(inside, self.element_of(inside, array), target)}"

        return self.loop(scope, [statement], "m") if self.chance(0.6) else self.consume_all(scope, array)

    def consume_all(self, scope: Scope, array: Array) -> str:
        lasting = replace(scope, targets=[each for each in scope.targets if each not in self.work])
        return self.sweep(lasting, array, is_use=True)

    def work_row(self, scope: Scope) -> str:
        """As in a stencil. Only the part of the row that is used need be filled."""
        margin, reach = self.small(0, 1), self.random.choice([1, 1, 1, 2])
        offsets = self.random.choice([(-reach, reach), (-reach, 0, reach), (-reach, 0), (0, reach)])
        loop, inside = self.new_loop(scope, "m", margin)
        use = self.use(inside, *(f"row({plus('i', each)})" for each in offsets))
        bounds = f"{1 + margin - offsets[0]}, {plus('m', -margin - offsets[-1])}"
        fill = self.sweep(scope, self.row, f"{1 + margin}, {plus('m', -margin)}")
        return f"{fill}\n{loop.around(bounds, use)}"

    def defining(self, array: Array, fill: Maker) -> Maker:
        def maker(scope: Scope) -> str:
            text = fill(scope)
            scope.targets += [array] * 2
            return text

        return maker

    def private(self, array: Array) -> list[Maker]:
        return [self.defining(array, lambda scope: self.fill(scope, array)),
                *[self.piece] * self.small(0, 1), lambda scope: self.consume(scope, array)]

    def near_miss(self, nest: Nest, array: Array) -> list[Maker]:
        """An outer iteration sees what an earlier one left in the array, or what follows the nest does."""
        def all_of_it(scope: Scope) -> str:
            return self.consume_all(scope, array)

        def filled(bounds: str = "", guard: str = "") -> list[Maker]:
            """What is left out changes from one iteration to the next, or is set after its use."""
            def fill(scope: Scope) -> str:
                return self.sweep(scope, array, bounds.format(self.uneven_end(scope, "m")), guard)

            return [self.defining(array, fill), all_of_it]

        def set_late(place: str) -> Maker:
            return lambda scope: f"{self.slice_at(scope, array, place)} = {self.value(scope)}"

        nest.reads_old_work = True
        form = self.pick("carried", "carried", "in part", "in part", "under an IF", "read after", "before")
        if form == "carried":
            bounds, place = self.random.choice([("2, m", "1"), ("1, m-1", "m"), ("1, m, 2", "2")])
            return [*filled(bounds), set_late(place)]
        if form == "in part":
            return self.random.choice([filled("1, {}"), filled(guard="if ({}) "),
                                       filled(guard="if ({}) exit\n")])
        if form == "under an IF":
            return [lambda scope: f"if ({self.condition(scope)}) then\n{self.fill(scope, array)}\nend if",
                    all_of_it]
        if form == "read after":
            element = self.element_of(nest.scope, array, is_direct=True)
            nest.after.append(self.keep(self.pick(element, f"sum({array.name})")))
            return self.private(array)
        nest.before.append(self.sweep(nest.scope, array))
        return [all_of_it, *[set_late(self.fixed("m"))] * self.chance(0.5)]

    def callee_body(self, scope: Scope) -> str:
        """With a work array of its own, which is no part of the caller's."""
        if self.chance(0.3):
            return self.work_row(scope)
        return self.block(scope, self.private(self.random.choice(self.work)))

    def plan(self, scope: Scope) -> Nest:
        nest = Nest(scope, [])
        if self.chance(0.25):
            nest.body = [self.random.choice([self.call, self.work_row])]
            nest.body += [self.outer_piece] * self.small(0, 1)
            return nest
        first, second = self.random.sample(self.work if self.sizes["m"] <= 100 else self.work[:2], 2)
        nest.body = self.near_miss(nest, first) if self.chance(self.near_miss_share) else self.private(first)
        if self.chance(0.25):
            place = self.small(0, len(nest.body))
            nest.body[place:place] = self.private(second)
        if self.chance(0.3):
            extra = self.random.choice([self.outer_piece, self.work_row])
            nest.body.insert(self.small(0, len(nest.body)), extra)
        return nest


class Lookups(WorkArrays):
    """Many subscripts come from data, from small tables and from MODULO, and many terms are gathers."""

    heights = (3, 4, 5, 9, 9, 9, 15, 19, 27)
    indirect_share = 0.25
    near_miss_share = 0.2
