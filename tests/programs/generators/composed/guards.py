"""Independent iterations that may stop the program, pack a list, tally, or search for a best element."""

from generators.composed.bodies import Bodies

BYTES = range(256)


class Guards(Bodies):
    """Integers are from 0 to 255. In about one program of three a STOP is reached."""

    lengths = (1, 1, 2)
    plain_share = 0.4

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes = {"rows": max(self.extent(5, 12, 20, 150), 1), "columns": self.extent(9, 40, 70)}
        self.arrays("gh", "integer", ((0, "rows+1"), (0, "columns+1")), BYTES)
        self.arrays("y", "integer", ((0, "columns+1"),), BYTES)
        self.arrays("w", "integer", ((0, "rows+1"),), BYTES, is_shown=self.chance(0.1))
        self.scalars("integer", s=1, total=0)
        self.indices(i=0, j=0, k=0, c=0)

    def guard(self, *values: str, row: str = "i") -> str:
        test = f"{self.pick(*values)} {self.pick(*['> 255'] * 8, '> 253', '== 17')}"
        shown = self.pick("", "", ", j", ", j, rows", ", j, i", f", i, j, g({row}, j)", ", g(1, j)", ", s")
        message = f"print *, {self.small(1, 99)}{shown}\n" * self.chance(0.8)
        return self.pick(f"if ({test}) then\n{message}stop\nend if", "")

    def outer(self, *parts: str) -> str:
        bounds = self.pick(*["1, columns"] * 4, "columns, 1, -1", "1, columns, 2")
        return "\n".join([f"do j = {bounds}", *filter(None, parts), "end do"])

    def inner(self, *parts: str) -> str:
        bounds = self.pick(*["1, rows"] * 3, "rows, 1, -1", "1, min(j, rows)")
        return "\n".join([f"do i = {bounds}", *filter(None, parts), "end do"])

    def sweep(self) -> str:
        tally = self.pick("", "", "total = iand(total + g(i, j), 255)", "total = max(total, g(i, j))")
        return self.outer(self.inner(
            self.guard("g(i, j)", "h(i-1, j+1)"), "g(i, j) = iand(h(i-1, j) + h(i, j+1) + g(i, j), 255)",
            self.guard("g(i, j)"), tally))

    def solver(self) -> str:
        forward = self.inner("s = iand(3 * s + g(i, j), 255)", self.guard("s"), "w(i) = s")
        back = "do i = rows, 1, -1\ng(i, j) = ieor(w(i), g(i+1, j))\nend do"
        return self.outer("s = y(j)", self.guard("s", "g(1, j)", row="1"), "w(1:rows) = 0", forward,
                          self.guard("s", row="1"), back, self.pick("", "y(j) = s", "y(j+1) = s"))

    def past_the_end(self) -> str:
        """Only its STOP keeps it within bounds."""
        return ("do j = 1, columns\ndo i = 1, rows + 9\nif (i > rows) then\nprint *, j\nstop\nend if\n"
                "g(i, j) = h(i, j)\nend do\nend do")

    def never_ending(self) -> str:
        """Only its STOP keeps a zero out of a loop of jumps that has two entries."""
        top, middle = self.small(1, 9999), self.small(10000, 19999)
        doubling = (f"s = g(i, j)\nif (s > 90) go to {middle}\n{top} s = 2 * s\n{middle} s = s + s\n"
                    f"if (s < 300) go to {top}\nh(i, j) = iand(s, 255)")
        return self.outer(self.inner("if (g(i, j) == 0) stop", doubling)) + "\ns = 1"

    def packed(self) -> str:
        """Some only seem to read no more than they have packed."""
        append = self.pick(*["c = c + 1\nw(c) = g(i, j)"] * 6, "c = c + 1\nif (h(i, j) > 9) w(c) = g(i, j)",
                           "c = c + 1\nw(c) = iand(w(c) + i, 255)", "c = c + 1\nw(c-1) = g(i, j)")
        start = self.pick(*["c = 0"] * 6, "c = 1", "c = min(c, 1)")
        bounds = self.pick(*["1, c"] * 4, "c, 1, -1", "2, c", "0, c", "1, min(c + 1, rows)")
        packing = self.inner(f"if (g(i, j) > {self.small(0, 250)}) then\n{append}\nend if")
        reading = f"s = 0\ndo i = {bounds}\ns = iand(3 * s + w(i), 255)\nend do"
        return self.outer(start, packing, reading, "y(j) = s") + "\nc = 0"

    def best_place(self) -> str:
        first = self.pick("2", "j", "iand(y(j), 7) + 1")
        search = f"do i = {first}, rows\nif (g(i, j) {self.pick('>', '<=')} g(c, j)) c = i\nend do"
        return self.outer("c = 1", search, "y(j) = g(c, j)", self.pick("", "g(c, j) = g(1, j)")) + "\nc = 0"

    def tally(self) -> str:
        """The iterations accumulate into one array, in their inner loop or after it."""
        def update(place: str) -> str:
            form = self.pick("{0} + iand(s, 3)", "max({0}, s)", "1 + {0}", "{0} - 1", "{0} + (j - 1) * s",
                             "{0} + h(1, j)").format(f"w({place})")
            test = self.pick("", "", "if (s > 99) ", "if (j > 4) ")
            return f"{test}w({place}) = {form}"

        inside, after = self.random.choice([(update("i"), ""), (update("iand(s, 1)"), ""),
                                            ("", update("min(s, rows)"))])
        leaving = self.pick("", "", "", "if (s < 9) exit", "if (s < 9) cycle")
        walk = self.inner("s = iand(5 * s + g(i, j), 255)", leaving, inside)
        return self.outer("s = y(j)", walk, after, self.pick("", "y(j) = s")) + "\nw = iand(w, 255)"

    def alternating(self) -> str:
        """A red-black sweep whose rows take their starts in turn."""
        start, total = self.random.choice([("1", 3), ("2", 3), ("0", 1), ("1", 4), ("iand(y(1), 1) + 1", 3)])
        sweep = ("do i = c + 1, rows, 2\n"
                 "g(i, j) = iand(g(i-1, j) + g(i+1, j) + g(i, j-1) + g(i, j+1), 255)\nend do")
        turn = f"c = {total} - c"
        orders = [(sweep, turn), (sweep, turn), (turn, sweep), (turn, sweep, turn)]
        rows = self.outer(*self.random.choice(orders))
        return f"s = {start}\ndo k = 1, 2\nc = s\n{rows}\ns = {total} - s\nend do\nc = 0"

    def construct(self) -> str:
        forms = [*[self.sweep, self.solver, self.packed, self.tally] * 6, *[self.alternating] * 4,
                 *[self.best_place] * 3, self.past_the_end, self.never_ending]
        return self.random.choice(forms)()
