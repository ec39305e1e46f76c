"""Time loops on periodic grids, and red-black sweeps."""

from collections.abc import Callable

from generators.composed.families import Stencils
from generators.stencils import SIZES


class Periodic(Stencils):
    """Some axes are periodic: by subscripts that wrap, by CSHIFT, or by halos that each step copies."""

    plain_share = 0.8
    odd_share = 0.2

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes["steps"] = self.random.choice([5, 9, 14, 23])
        self.sizes["longest"] = max(*self.extents, 2 * self.sizes["steps"])
        self.axes = self.random.sample(range(self.rank), self.small(1, self.rank))
        self.indices(ahead=1, behind=1)

    def ranges(self) -> list[tuple[int, int]]:
        return [[(900, 2500)], [(40, 70), (30, 45)], [(24, 30), (24, 26), (6, 26)]][self.rank - 1]

    def machine(self) -> list[str]:
        """Only a grid that is too large for the SRF gets ghost zones."""
        return [*super().machine(), "--set srf.size=8KiB"]

    def wrapped(self, axis: int, shift: int) -> str:
        counter, size = self.counters[axis], SIZES[axis]
        forms = [f"modulo({counter}{shift - 1:+}, {size}) + 1",
                 f"mod({counter}{shift - 1:+} + {size}, {size}) + 1"]
        if abs(shift) == 1:
            end, other = (size, "1") if shift > 0 else ("1", size)
            forms.append(f"merge({other}, {counter}{shift:+}, {counter} == {end})")
            forms += ["ahead" if shift > 0 else "behind"] * (axis == self.axes[0])
        return self.pick(*forms * 12, f"max(1, min({size}, {counter}{shift:+}))")

    def wrapping_term(self, name: str) -> str:
        places = list(self.counters)
        for axis in self.random.sample(range(self.rank), self.small(1, min(self.rank, 2))):
            shift = self.random.choice([-2, -1, -1, 1, 1, 2])
            places[axis] = self.wrapped(axis, shift) if axis in self.axes else f"{places[axis]}{shift:+}"
        return self.at(name, places)

    def wrapping_sweep(self, target: str, source: str) -> str:
        if self.chance(0.3):
            shifted = [f"cshift({self.section(source)}, {self.small(-2, 2)}, {axis + 1})"
                       for axis in self.random.choices(self.axes, k=self.small(1, 3))]
            return f"{self.section(self.pick(target, source))} = {self.mix(shifted, has_side_terms=False)}"
        counter, size = self.counters[self.axes[0]], SIZES[self.axes[0]]
        value = self.mix([self.wrapping_term(source) for _ in range(self.small(1, 3))])
        if self.rank > 1 and self.chance(0.15):  # a row leaves a flag
            value = value.replace("ahead", "1").replace("behind", "1")
            rows = self.nest(f"{self.element(target)} = {value}\n"
                             f"if ({self.element(target)} > 4000) spare = 2")
            rows = rows.replace("do i =", "spare = 1\ndo i =")
            return rows.replace("end do", "end do\ntotal = ieor(total, spare * j)", 1)
        return self.nest(f"ahead = {counter} + 1\nif (ahead > {size}) ahead = 1\nbehind = {counter} - 1\n"
                         f"if ({counter} == 1) behind = {size}\n" * ("ahead" in value or "behind" in value)
                         + f"{self.element(target)} = {value}" + self.tally(target))

    def tally(self, name: str) -> str:
        return f"\ntotal = ieor(total, int({self.element(name)}))" * self.chance(0.2)

    def halos(self, name: str, width: int) -> str:
        """Now and then one is missing, or its corners are."""
        copies = []
        for axis in self.random.sample(self.axes, len(self.axes)):
            size = SIZES[axis]
            across = [self.pick(*[f"{1 - width}:{each}+{width}"] * 3, f"1:{each}")
                      for each in SIZES[:self.rank]]
            for ends in [(f"{1 - width}:0", f"{size}-{width - 1}:{size}"),
                         (f"{size}+1:{size}+{width}", f"1:{width}")]:
                target, source = (self.at(name, [*across[:axis], end, *across[axis + 1:]]) for end in ends)
                copies += [f"{target} = {source}"] * self.chance(0.97)
        return "\n".join(copies)

    def steps(self) -> list[str]:
        back = f"{self.section('a')} = {self.section('work')}"
        if self.chance(0.6):
            second = self.pick(back, lambda: self.wrapping_sweep("a", "work"))
            return [self.wrapping_sweep("work", "a"), second]
        width = self.small(1, 2)
        sweep = self.nest(f"{self.element('work')} = {self.value(['a'], width)}{self.tally('a')}")
        copies = self.halos("a", width)
        if self.rank == 2 and self.chance(0.15):  # by a loop whose counter is read
            copies += "\ndo k = 1, m\na(0, k) = a(l, k)\nend do\ntotal = ieor(total, k + t)"
        return self.random.choice([[copies, sweep, back], [sweep, back, copies]])

    def construct(self) -> str:
        body = self.steps()
        extras: list[str | Callable[[], str]] = [
            self.record, self.residual, f"if (mod(t, 11) == 0) print *, sum(int({self.section('a')}))",
            f"if (t == 10) then\nprint *, t\n{self.point()} = 5\ncycle\nend if",
            f"print *, int({self.point()})"]
        for _ in range(self.random.choice([0, 0, 1, 1, 2])):
            body.insert(self.small(0, len(body)), self.pick(*extras * 3, self.statement))
        return "\n".join(["do t = 1, steps", "gain = mod(t, 5)", *body, "end do"])


class Colours(Stencils):
    """Sweeps in place over the points of one parity, whose neighbours may or may not have the other."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.indices(colour=0, first=1)

    def sweep_of_one_colour(self, colour: str) -> str:
        outer = " + ".join([*self.counters[1:], colour]) + self.pick("", "", "", " - 6")
        terms = [self.element("a", 1, self.random.choice([1, 1, 1, 2])) for _ in range(self.small(2, 4))]
        update = f"{self.element('a')} = {self.mix(terms)}"
        if self.chance(0.5):
            bit = self.pick(f"mod(i + {outer}, 2)", f"iand(i + {outer}, 1)", f"modulo(i + {outer}, 2)")
            test = f"{bit} {self.pick('==', '==', '/=')} {self.pick('0', '1', 'mod(t, 2)')}"
            return self.nest(self.pick(f"if ({test}) {update}", f"if ({test}) cycle\n{update}"))
        start = self.pick(f"2 + mod({outer}, 2)", f"2 - iand({outer}, 1)", f"1 + modulo({outer}, 2)",
                          f"merge(1, {self.small(2, 3)}, mod({outer}, 2) == 0)")
        rows = self.pick(f"do i = {start}, l, 2", f"first = {start}\ndo i = first, l, 2")
        return self.nest(update).replace("do i = 1, l", rows)

    def construct(self) -> str:
        sweeps = self.pick(lambda: f"do colour = 0, 1\n{self.sweep_of_one_colour('colour')}\nend do",
                           lambda: f"{self.sweep_of_one_colour('0')}\n{self.sweep_of_one_colour('1')}")
        more = self.pick("", "", self.residual, self.statement)
        return self.pick(*[f"do t = 1, steps\n{sweeps}\n{more}\nend do"] * 3, sweeps)
