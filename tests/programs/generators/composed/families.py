"""The constructs of the generators of whole programs, as families of bodies on small arrays."""

import itertools

from generators import irregular, loops, nests, stencils
from generators.composed.bodies import Bodies, Variable


class Loops(loops.Loops, Bodies):
    procedures = loops.PROCEDURES
    lengths = (1, 1, 2, 2, 3)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.n = self.extent(40, 130, 200)
        self.sizes = {"n": self.n, "side": loops.SIDE}
        line = ((-loops.SIDE - 9, "3*n+3*side+9"),)
        self.arrays(loops.INTEGERS, "integer", line, range(-60, 200))
        self.arrays(loops.REALS, "real", line, [each / 10 for each in range(-9, 99)])
        self.arrays(loops.MATRICES, "integer", ((0, "side+1"),) * 2, range(-50, 100))
        self.arrays(["order"], "integer", line, range(1, max(self.n, 1) + 1), is_shown=False)
        self.scalars("integer", s=1, t=2, u=3, total=0, other=0)
        self.scalars("real", w=0.7)
        self.indices(i=0, j=0, k=0, m=self.small(1, 9), two=2)

    def construct(self) -> str:
        return self.pick(*[self.array_statement] * 2, *[lambda: self.loop("i", self.body)] * 4,
                         lambda: self.loop("j", lambda: self.statements(2)))


class Nests(nests.Nests, Bodies):
    procedures = nests.PROCEDURES
    lengths = (1, 1, 2)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        n = self.n = self.extent(9, 17, 17, 24, 33)
        self.sizes = {"n": n, "m": min(n, self.extent(n, n, n // 2, self.small(0, n)))}
        self.may_wrap = self.sizes["m"] > 0
        grid, line = ((1 - nests.HALO, f"n+{nests.HALO}"),) * 2, ((-2, "n*n+4*n+50"),)
        values = range(256)
        self.arrays(nests.GRIDS, "integer", grid, values)
        self.arrays(nests.SCRATCH, "integer", grid, [0], is_shown=False)
        self.arrays("xy", "integer", ((0, "n+1"), (0, "10"), (0, "n+1")), values)
        self.arrays("vw", "integer", line, values)
        self.arrays(["unseen"], "integer", line, values, is_shown=False)
        self.arrays("r", "integer", ((1, "3"), *line), values)
        self.arrays(["small"], "integer", ((-3, "40"),), values, is_shown=False)
        self.arrays(["work"], "integer", ((1, "n"),), [0], is_shown=False)
        self.arrays(["pair"], "integer", ((1, "2"),), [0], is_shown=False)
        self.add(Variable("s", "integer", (), [0], is_shown=self.chance(0.2)))
        self.scalars("integer", total=0)
        self.indices(i=0, j=0, k=0, l=0)

    def call(self) -> str:
        one, other = self.random.sample(nests.GRIDS, 2)
        return self.pick(f"call smooth({one}, {other}(1:n, 1:m))",
                         f"call flip({one}(1:n, 1:m), {other}(1:m, 1:n))",
                         f"call scale({one}(1:n, 2), n)", f"call scale({one}, size({one}))",
                         f"{one} = blend({one}, {other})")

    def construct(self) -> str:
        """A sum in `s` is wrapped, since an idiom may let it reach a later construct."""
        text = self.pick(*[self.statement] * 60, self.pointwise)
        return text + "\ns = mod(s, 997)" * ("s = s +" in text)


class Irregular(irregular.Irregular, Bodies):
    lengths = (1, 1, 2)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.n, self.rows = max(self.extent(203, 500), 1), self.extent(9, 40, 70)
        lengths = self.random.choices(self.random.choice([range(11), [0, 1, 2] * 9 + [99], [0, 0, 0, 30]]),
                                      k=self.rows)
        first = list(itertools.accumulate(lengths, initial=self.small(1, 3)))
        words = self.random.choice([7, 64, 256, 300, 1100])
        self.sizes = {"n": self.n, "rows": self.rows, "entries": first[-1], "words": words,
                      "room": max(2 * first[-1], 2 * self.n + 4, words)}
        line, rows, entries = ((1, "n+2"),), ((1, "rows"),), ((1, "entries"),)
        self.arrays(irregular.VECTORS, "integer", line, range(-5, 101))
        self.arrays("x", "real", line, [each / 4 for each in range(-8, 15)])
        self.arrays("y", "real", line, [0, 0.5, 1])
        self.arrays("o", "integer", ((1, "room"),), [0])
        self.arrays("z", "real", ((1, "room"),), [0])
        self.arrays("h", "integer", ((1, "words"),), range(3))
        self.arrays("g", "real", ((1, "words"),), [0, 0.25])
        self.arrays("e", "integer", entries, range(1, self.n + 1), is_shown=False)
        self.arrays("w", "real", entries, range(-1, 4))
        self.arrays("p", "integer", rows, range(17))
        self.arrays("q", "real", rows, [0])
        self.add(Variable("first", "integer", ((1, "rows+1"),), first, is_listed=True))
        self.add(Variable("lengths", "integer", rows, lengths, is_listed=True))
        self.add(Variable("finals", "integer", rows, [each - self.small(1, 3) for each in first[1:]],
                          is_listed=True))
        self.scalars("integer", s=0, digest=0)
        self.scalars("real", t=0, gathered=0)
        self.indices(i=0, j=0, k=0, m=0, again=0, late=min(self.n, self.extent(self.n)))

    def construct(self) -> str:
        return (f"{self.work()}\ndigest = mod(3 * digest + s + 5 * k + 7 * m, 99991); s = 0\n"
                "gathered = gathered + t; t = 0")


class Stencils(stencils.Stencils, Bodies):
    """A construct is a whole time loop, or a sweep in place."""

    lengths = (1,)
    odd_share = 0.75
    plain_share = 0.4

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        kind, steps = "real" if self.is_real else "integer", self.extent(4, 6, 9, 13, 17)
        longest = max(*self.extents, 2 * steps)
        self.sizes = dict(zip(stencils.SIZES, self.extents), steps=steps, longest=longest)
        ghosts = stencils.GHOSTS
        grid = tuple((1 - ghosts, f"{size}+{ghosts}") for size in stencils.SIZES[:self.rank])
        self.arrays("ab", kind, grid, range(4096))
        self.arrays(["work"], kind, grid, range(4096), is_shown=self.chance(0.2))
        self.arrays(["levels"], kind, (*grid, (1, "2")), range(4096))
        self.arrays("f", kind, grid, range(61), is_shown=False)
        self.arrays("v", kind, ((1, "longest"),), range(23), is_shown=False)
        self.arrays(["trace"], kind, ((1, "2 * steps"),), range(23))
        self.scalars("integer", gain=2, total=0, worst=0)
        self.indices(i=0, j=0, k=0, t=1, old=1, new=2, spare=1)

    def ranges(self) -> list[tuple[int, int]]:
        return [[(900, 2500)], [(30, 70), (16, 30)], [(10, 18), (6, 10), (6, 9)]][self.rank - 1]

    def machine(self) -> list[str]:
        """Tiles pay where the memory is slow, and the grids cannot stay in the SRF."""
        no_room = self.pick("--set srf.size=8KiB", "--set srf.size=16KiB", *["--disable reuse"] * 4)
        machine = ["--machine", self.pick("imagine", "ft64")] if self.is_plain else super().machine()
        return [*machine, no_room, "--set memory.clock_mhz=20" * self.chance(0.7)]

    def construct(self) -> str:
        return self.work()


class TimeLevels(Stencils):
    """Time loops that can nearly always be tiled, in which two planes of one array take turns."""

    plain_share = 0.8

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.grids = ["old", "new", "a"]

    def at(self, name: str, places: list[str]) -> str:
        return super().at("levels", [*places, name]) if name in ("old", "new") else super().at(name, places)

    def update(self, target: str) -> str:
        value = self.value([name for name in self.grids if name != target], 1)
        guard = self.pick("", "", f"if (v({self.pick(*self.counters)}) > 9) ")
        bounds = [self.pick("", "", f"2, {size}", f"1, {size} - 1") for size in stencils.SIZES]
        return self.nest(f"{guard}{self.element(target)} = {value}", bounds)

    def edge(self) -> str:
        """Or a single point."""
        sizes = stencils.SIZES[:self.rank]
        places = [self.pick("1", size, f"1:{size}") for size in sizes[:-1]] + [self.pick("1", sizes[-1])]
        target, source = (self.at(name, places) for name in self.random.sample(self.grids, 2))
        return f"{target} = {self.pick(source, 't', 'v(t)')}"

    def construct(self) -> str:
        body = [self.update(name) for name in self.random.sample(self.grids, self.small(1, 3))]
        body += [self.edge() for _ in range(self.small(0, 4))]
        if self.chance(0.3):
            self.random.shuffle(body)
        turn = self.pick(*["old = 1 + mod(t, 2)\nnew = 3 - old"] * 4, *["old = new\nnew = 3 - new"] * 2,
                         "old = new\nnew = 2")
        if self.chance(0.15):  # what a finished nest has left in its counter picks a plane
            last = self.counters[-1]
            plane = self.at("a", [*self.counters[:-1], "spare"])
            body += [self.update("old"), f"spare = {last}", self.nest(f"{self.element('new')} = {plane}")]
        body += [f"print *, {self.at('a', ['1'] * self.rank)}, int(maxval(a))"] * self.chance(0.15)
        return "\n".join(["do t = 1, steps", turn, *body, "end do"])


class Elements(Bodies):
    """Calls that pass an element of an array as a scalar, beside a part of the same array."""

    plain_share = 1.0

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes = {"n": self.extent(60, 200, 500)}
        self.arrays("a", "integer", ((1, "2*n+9"),), range(256))
        self.indices(i=0)
        statements = [self.pick("x(1:m) = iand(x(1:m) + k, 255)", "x(1:m) = ieor(x(1:m), y(3))",
                                "where (x(1:m) > k) x(1:m) = x(1:m) - k", "y(2:m) = max(y(2:m), k) / 2",
                                "do l = 1, m; x(l) = iand(x(l) + k + y(2), 255); end do")
                      for _ in range(self.small(1, 3))]
        self.procedures = "\n".join([
            "subroutine update(m, k, x, y)", f"integer{self.pick('', ', intent(in)')} :: k",
            f"integer :: l, m, x({self.pick('m', '*')}), y(*)", *statements, "end subroutine\n"])

    def construct(self) -> str:
        scalar, first, second = (self.pick("1", "4", "i", "n/2+1", "n+5") for _ in range(3))
        return f"do i = 1, 3\ncall update(n, a({scalar}), a({first}), a({second}))\nend do"
