"""Independent iterations whose inner loops index arrays that are too large for the scratchpad."""

from generators.composed.bodies import Bodies, Variable

BYTES = range(256)


class Indirect(Bodies):
    """Elements are whole numbers from 0 to 255. `order` picks no column twice, and `near` may."""

    lengths = (1, 1, 2)
    plain_share = 0.3

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        height = self.random.choice([2, 5, 9, 12, 20, 33] * 2 + [140, 270, 300])
        n = max(self.extent(*[9, 20] if height > 100 else [17, 40, 67, 130]), 1)
        columns, words = max(n + self.small(0, 9), 300 // height), self.small(260, 600)
        self.sizes = {"n": n, "m": height, "columns": columns, "words": words}
        kind = self.pick("integer", "real")
        for name in "ab":  # as kin they might overlap, which would break the promise
            self.arrays(name, kind, ((1, "m"), (1, "columns")), BYTES)
        self.arrays("x", kind, ((1, "3"), (1, "words")), BYTES, is_shown=False)
        self.arrays("y", kind, ((1, "n"),), BYTES)
        self.arrays("w", kind, ((1, "m"),), BYTES, is_shown=False)
        self.arrays(["near"], "integer", ((1, "m"), (1, "n")), range(1, words + 1), is_shown=False)
        self.arrays(["found"], "integer", ((1, "n"),), range(height + 1), is_shown=False)
        self.add(Variable("order", "integer", ((1, "n"),), self.random.sample(range(1, columns + 1), n),
                          is_listed=True))
        self.add(Variable("s", "integer", (), [0], is_shown=self.chance(0.3)))
        self.indices(i=0, k=0, l=0, c=1, stride=self.small(1, 3), top=self.small(1, min(height, 4)))

    def bounds(self, first: str = "1") -> str:
        return self.pick(*[f"{first}, m"] * 4, f"{first}, found(i)", f"{first}, m, stride",
                         f"m, {first}, -stride", f"{first}, m, 1 + mod(i, 3)",
                         f"{first} + mod(i, 2), found(i), 2", *[f"max({first}, top), m"] * 2)

    def term(self, column: str) -> str:
        place = self.pick(*["near(k, i)"] * 4, "1 + mod(7 * k + i, words)", "1 + int(x(3, near(k, i)))",
                          "near(1, i)", *["1 + s"] * self.chance(0.2))
        return self.pick(*[f"x({self.small(1, 3)}, {place})"] * 2, f"x(1, {place}) + x(2, {place})",
                         *[f"b(k, {column})"] * 3, f"b(1, {column})", "w(k)", "w(k)", "k")

    def statement(self, column: str) -> str:
        term, own = self.term(column), f"a(k, {column})"
        guard = self.pick("", "", "", f"if ({self.term(column)} > 99) ")
        if self.chance(0.05):
            return f"if ({term} > 240) exit"
        return guard + self.pick(*[f"s = iand(3 * s + int({term}), 255)"] * 3,
                                 *[f"{own} = iand(int({term} + {own}) + s, 255)"] * 2,
                                 f"{own} = iand(int({term}), 255)", f"s = ieor(s, int({own}))")

    def inner_loop(self, column: str) -> str:
        body = "\n".join(self.statement(column) for _ in range(self.small(1, 2)))
        if self.chance(0.15):
            step = f"a(k, {column}) = iand(int(a(k-1, {column}) + w(k)), 255)"
            return f"do k = {self.bounds('2')}\n{step}\nend do"
        if self.chance(0.1):
            return f"do k = 1, words\ns = iand(3 * s + int(x(1, k) + x({self.small(2, 3)}, k)), 255)\nend do"
        loop = f"do k = {self.bounds()}\n{body}\nend do"
        return self.pick(*[loop] * 6, f"if (found(i) > 1) then\n{loop}\nend if",
                         *[f"do l = 1, 2 + stride\n{loop}\nend do"] * (self.sizes["m"] < 30))

    def shared_columns(self) -> str:
        """Two iterations write different elements of one column."""
        bounds, row, guard = self.random.choice([
            ("m / 2", "2 * k - mod(i, 2)", ""), ("m / 2", "k + m / 2 * mod(i, 2)", ""),
            ("m", "k", "if (mod(i + k, 2) == 0) ")])
        store = f"s = iand(3 * s + int(w(k)), 255)\n{guard}a({row}, c) = s"
        return "\n".join(["!$sf95 independent", "do i = 1, n", "c = order((i + 1) / 2)", "s = int(y(i))",
                          f"do k = 1, {bounds}", store, "end do", "y(i) = s", "end do"])

    def neighbouring_boxes(self) -> str:
        """Each iteration walks two columns of one array, or two stretches of one column."""
        own, other = self.random.choice([
            ("k, i", "k, i + n / 2"), ("k, 2 * i", "k, 2 * i - 1"), ("k, i", "k, n + 1 - i"),
            ("k, i", "k, i + 1"), ("2 * k, i", "2 * k - 1, i"), ("k, i", "k + m / 2, i"), ("k, i", "k, n")])
        step = [f"s = iand(3 * s + int(a({other})), 255)", f"a({own}) = s",
                f"a({other}) = ieor(s, k)" * self.chance(0.5)]
        return "\n".join(["do i = 1, n / 2", "s = int(y(i))", "do k = 1, m / 2", *filter(None, step),
                          "end do",
                          "y(i) = s", "end do"])

    def recurrences_in_one_array(self) -> str:
        def element(back: int) -> str:
            return f"x({self.small(1, 3)}, k - {back})"

        steps = [f"{element(self.random.choice([0, 0, 0, 1]))} = "
                 f"iand(int({element(self.small(1, 2))} + {self.pick('k', element(self.small(0, 2)))}), 255)"
                 for _ in range(self.small(2, 3))]
        return "\n".join(["do k = 3, words", *steps, "end do", "y(1) = iand(sum(int(x)), 255)"])

    def construct(self) -> str:
        if self.chance(0.15):
            return self.pick(self.neighbouring_boxes, self.recurrences_in_one_array)
        if self.chance(0.1):
            return self.shared_columns()
        column = self.pick("i", "i", "c", "order(i)")
        promise = "!$sf95 independent\n" * (column != "i" and self.chance(0.8))
        loops = [self.inner_loop(column) for _ in range(self.small(1, 2))]
        return "\n".join([f"{promise}do i = 1, n", "c = order(i)", "s = int(y(i))", *loops,
                          f"y(i) = {self.pick('s', 's', 'iand(s + k, 255)')}", "end do"])
