"""Time loops over grids of one to three dimensions, runs of staggered nests, and sweeps in place."""

from generators.dice import Dice

COUNTERS, SIZES = ("i", "j", "k"), ("l", "m", "n")
GHOSTS = 2


class Stencils(Dice):
    """All grids but `f` have ghost points. Integers wrap in 12 bits, and reals are averaged."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.rank = self.random.choice([1, 2, 2, 2, 3, 3])
        self.extents = [self.small(*each) for each in self.ranges()]
        self.is_real = self.small(0, 2) == 0
        self.grids = ["a", "b", "c"][:self.small(1, 3)]
        self.counters = COUNTERS[:self.rank]

    def ranges(self) -> list[tuple[int, int]]:
        """Of the extent along each dimension."""
        return [[(3000, 30000)], [(30, 330), (20, 120)], [(12, 70), (10, 40), (8, 24)]][self.rank - 1]

    def element(self, name: str, reach: int = 0, axes: int = 2) -> str:
        moved = self.random.sample(range(self.rank), min(axes, self.rank))
        offsets = [self.small(-reach, reach) if axis in moved else 0 for axis in range(self.rank)]
        places = [f"{each}{offset:+}".removesuffix("+0") for each, offset in zip(self.counters, offsets)]
        return self.at(name, places)

    def at(self, name: str, places: list[str]) -> str:
        return f"levels({','.join(places)},2)" if name == "c" else f"{name}({','.join(places)})"

    def side_term(self) -> str:
        counter = self.pick(*self.counters)
        return self.pick(*[self.element("f")] * 2, f"v({counter})", counter, "t", "v(t)", "gain", "3")

    def mix(self, terms: list[str], has_side_terms: bool = True) -> str:
        """The arrays of side terms start at 1."""
        if self.small(0, 3) == 0 and has_side_terms:
            terms.append(self.side_term())
        if self.is_real:
            return f"{1 / len(terms):.3f} * ({' + '.join(terms)})"
        return f"iand({' + '.join(f'{self.small(1, 5)} * {term}' for term in terms)} + 1, 4095)"

    def value(self, sources: list[str], reach: int) -> str:
        count = self.small(1, 4)
        return self.mix([self.element(self.pick(*sources), reach, self.small(1, 2)) for _ in range(count)])

    def nest(self, body: str, bounds: list[str] | None = None) -> str:
        for counter, size, own in zip(self.counters, SIZES, bounds or [""] * self.rank):
            body = f"do {counter} = {own or f'1, {size}'}\n{body}\nend do"
        return body

    def some_bounds(self) -> list[str]:
        return [self.pick(*[""] * 8, f"2, {size}", f"1, {size} - 1", f"{size}, 1, -1") for size in SIZES]

    def sweep(self, target: str) -> str:
        others = [name for name in self.grids if name != target] or ["work"]
        value = self.pick(lambda: self.value(others, self.small(1, GHOSTS)),
                          lambda: self.mix([self.element(target), self.element(self.pick(*others), 1)]))
        test = self.pick(*[""] * 6, f"if (mod({'+'.join(self.counters)}, 3) > 0) ",
                         f"if ({self.element(target)} > 900) ")
        return self.nest(f"{test}{self.element(target)} = {value}", self.some_bounds())

    def section(self, name: str, reach: int = 0) -> str:
        offsets = [self.small(-reach, reach) for _ in self.counters]
        return self.at(name, [f"{1 + offset}:{size}{offset:+}" for size, offset in zip(SIZES, offsets)])

    def relaxation(self, target: str) -> str:
        reach = self.small(1, GHOSTS)
        return self.pick(
            lambda: self.nest(f"{self.element('work')} = {self.value(self.grids, reach)}")
            + f"\n{self.section(target)} = {self.section('work')}",
            lambda: f"work = a\n{self.nest(self.element(target) + ' = ' + self.value(['work'], reach))}",
            lambda: f"{self.section(target)} = "
                    f"({self.section(target, reach)} + {self.section(target, 1)}) / 2")

    def boundary(self, target: str) -> str:
        axis = self.small(0, self.rank - 1)
        edge, inside = self.random.choice([("0", "1"), (f"{SIZES[axis]}+1", SIZES[axis]), ("3", "3")])

        def plane(place: str) -> str:
            return self.at(target, [place if d == axis else f"1:{SIZES[d]}" for d in range(self.rank)])

        point = self.at(target, [self.pick("4", f"{size}/2") for size in SIZES[:self.rank]])
        return self.pick(f"{plane(edge)} = {plane(inside)}", f"{plane(edge)} = v(t)",
                         f"{point} = {point} / 2 + t")

    def statement(self) -> str:
        target = self.pick(*self.grids)
        text = self.pick(*[lambda: self.sweep(target)] * 3, *[lambda: self.relaxation(target)] * 3,
                         lambda: self.boundary(target))
        return self.pick(*[text] * 9, f"if (mod(t, 3) /= 0) then\n{text}\nend if")

    def turns(self) -> str:
        """A sweep from one time level to the other."""
        def level(text: str, place: str) -> str:
            return text.replace(",2)", f",{place})")

        def between(source: str, target: str) -> str:
            value = self.mix([level(self.element("c", 1), source) for _ in range(3)] + [self.element("a")])
            return self.nest(f"{level(self.element('c'), target)} = {value}")

        return self.pick(lambda: between("old", "new") + "\nspare = old\nold = new\nnew = spare",
                         lambda: between("old", "3 - old") + "\nold = 3 - old",
                         lambda: between("1 + mod(t, 2)", "2 - mod(t, 2)"),
                         lambda: f"if (iand(t, 1) == 0) then\n{between('1', '2')}\n"
                                 f"else\n{between('2', '1')}\nend if")

    def residual(self) -> str:
        test = self.pick("", "", "", "if (mod(t, 4) == 1) ")
        return f"{test}worst = maxval(abs({self.section('a')} - {self.section('a', 1)}))"

    def point(self) -> str:
        places = [self.pick("0", "1", "4", size, f"{size}/2", str(self.small(1, extent)))
                  for size, extent in zip(SIZES, self.extents)]
        return self.at(self.pick("a", *self.grids), places)

    def record(self) -> str:
        """The host keeps something of a few points."""
        value = self.pick(self.point, self.point, lambda: f"{self.point()} - 2 * {self.point()}")
        return self.pick(*[f"trace(t) = {value}"] * 2, f"if (mod(t, 3) == 1) trace(t / 3 + 1) = {value}",
                         f"trace(1) = trace(1) / 2 + {value}", f"total = mod(total + int({value}), 997)",
                         f"if ({value} > 1500) trace(t) = t")

    def copy_now_and_then(self) -> str:
        return f"if (mod(t, {self.small(2, 5)}) == 0) {self.section('work')} = {self.section('a')}"

    def staggered(self) -> str:
        """Each nest updates a grid from another, and leaves out edges of its own."""
        nests = []
        names = self.random.sample(["a", "b", "c"], self.small(2, 3))
        for source, target in zip([names[-1], *names], names):
            bounds = [self.pick("", f"2, {size}", f"0, {size}", f"1, {size} - 1") for size in SIZES]
            terms = [self.element(source, 1, 1), self.element(source), self.element(target)]
            starts_at_0 = any(each.startswith("0") for each in bounds)
            value = self.mix(terms[:self.small(2, 3)], has_side_terms=not starts_at_0)
            nests.append(self.nest(f"{self.element(target)} = {value}", bounds))
        if self.chance(0.4):
            nests.insert(self.small(1, len(nests) - 1), self.pick(self.statement, self.record))
        return "\n".join(nests)

    def staggered_run(self) -> str:
        """In no time loop, or in one that cannot be tiled."""
        end = self.pick("", f"print *, {self.point()}", f"if ({self.point()} > 2500) exit")
        return f"do t = 1, min(steps, 4)\n{self.staggered()}\n{end}\nend do" if end else self.staggered()

    def time_loop(self) -> str:
        body = [self.relaxation("a"), *(self.statement() for _ in range(self.small(0, 2)))]
        body += [each() for each in (self.turns, self.residual, self.staggered) if self.small(0, 3) == 0]
        body += [self.record() for _ in range(self.small(0, 2))]
        body += [self.copy_now_and_then()] * self.chance(0.15)
        self.random.shuffle(body)
        bounds = self.pick("1, steps", "1, steps", "steps, 1, -1", "3, 2 * steps, 2")
        return "\n".join([f"do t = {bounds}", "gain = mod(t, 5)", *body,
                          "total = mod(total + t, 997)", "end do"])

    def sweep_in_place(self) -> str:
        before = [f"{counter}-1" if axis == self.small(0, 2) else counter
                  for axis, counter in enumerate(self.counters)]
        terms = [self.at("a", before), *(self.element("a", 1) for _ in range(self.small(2, 5)))]
        body = f"{self.element('a')} = {self.mix(terms)}"
        if not self.is_real and self.small(0, 2) == 0:
            body += f"\ntotal = ieor(total, {self.element('a')})"
        return self.nest(body, [f"{size}, 1, -1" for size in SIZES] if self.small(0, 2) == 0 else None)

    def work(self) -> str:
        if self.chance(0.3):
            return self.staggered_run()
        return self.time_loop() if self.rank == 1 or self.small(0, 3) else self.sweep_in_place()

    def program(self) -> str:
        kind = "real" if self.is_real else "integer"
        numbers = dict(zip(SIZES, self.extents), steps=self.small(2, 14))
        ghosted = ",".join(f"{1 - GHOSTS}:{size}+{GHOSTS}" for size in SIZES[:self.rank])
        longest = max(*self.extents, 2 * numbers["steps"])
        arrays = {"a": ghosted, "b": ghosted, "work": ghosted, "levels": ghosted + ",2", "v": str(longest),
                  "trace": "2 * steps", "f": self.pick(ghosted, ",".join(SIZES[:self.rank]))}
        shapes = ", ".join(f"{name}({shape})" for name, shape in arrays.items())
        if self.small(0, 3) == 0:
            deferred = ", ".join(f"{name}({','.join(':' for _ in shape.split(','))})"
                                 for name, shape in arrays.items())
            head = [f"integer :: {', '.join(numbers)}", f"{kind}, allocatable :: {deferred}",
                    f"character(40) :: text = '{' '.join(map(str, numbers.values()))}'",
                    f"read (text, *) {', '.join(numbers)}", f"allocate ({shapes})"]
        else:
            head = [*(f"integer, parameter :: {name} = {value}" for name, value in numbers.items()),
                    f"{kind} :: {shapes}"]
        whole = [f"{1 - GHOSTS}, {size} + {GHOSTS}" for size in SIZES]
        weights = " + ".join(f"{weight} * {counter}" for weight, counter in zip((7, 131, 977), self.counters))
        start = "\n".join(f"{self.element(name)} = iand({factor} * ({weights}), 4095)"
                          for factor, name in enumerate(("a", "b", "c", "work"), 3))
        shown = ["a", "b", "c", *["work"] * (self.small(0, 4) == 0)]
        sums = "\n".join(f"total = total + iand(ieor(int(8 * {self.element(name)}), {weights}), 1023)"
                         for name in shown)
        work = self.work()
        return "\n".join([
            "program stencils", "implicit none", "integer :: i, j, k, t = 1, gain = 2, total = 0",
            "integer :: old, new, spare, worst = 0", *head, "levels = 1", "old = 1", "new = 2",
            "trace = 0", self.nest(start, whole), self.nest(f"{self.element('f')} = mod({weights}, 61)"),
            f"forall (i = 1:{longest}) v(i) = mod(5 * i, 23)", work, self.nest(sums, whole),
            "print *, t, gain, total, old, new, worst", "print *, int(8 * trace)", "end"])
