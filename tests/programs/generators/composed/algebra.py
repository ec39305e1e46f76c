"""Dense linear algebra, and sweeps in place with a small block at each point. All arithmetic is on bytes."""

from generators.composed.bodies import Bodies, Variable


class Eliminations(Bodies):
    """The bounds and pivots vary, so that a factor's source is sometimes overwritten and sometimes not."""

    plain_share = 0.6
    lengths = (1, 1, 2)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes = {"n": self.extent(5, 9, 18, 23)}
        self.arrays("ab", "integer", ((1, "n"),) * 2, range(256))
        self.arrays("vw", "integer", ((1, "n"),), range(256))
        for name in "ijklf":
            self.add(Variable(name, "integer", (), [1], is_shown=self.chance(0.08), is_index=name != "f"))
        self.is_transposed = self.chance(0.5)

    def at(self, row: str, column: str) -> str:
        return f"a({column}, {row})" if self.is_transposed else f"a({row}, {column})"

    def row_update(self) -> str:
        first, last = self.random.choice([("k+1", "n"), ("k", "n"), ("1", "n"), ("i", "n"), ("k+1", "i")])
        if self.chance(0.5):
            span = f"{first}:{last}"
            return f"{self.at('i', span)} = iand({self.at('i', span)} - f * {self.at('k', span)}, 255)"
        own = self.at("i", "j")
        return f"do j = {first}, {last}\n{own} = iand({own} - f * {self.at('k', 'j')}, 255)\nend do"

    def elimination(self) -> str:
        factor = self.pick(self.at("i", "k"), f"{self.at('i', 'k')} + {self.at('k', 'k')}", self.at("i", "l"),
                           self.at("k", "i"))
        swap = f"if (l /= k) then\n{self.at('i', 'l')} = {self.at('i', 'k')}\n{self.at('i', 'k')} = f\nend if"
        body = [f"f = {factor}", self.pick("", "", swap, f"{self.at('i', 'k')} = 0", "j = i + 1"),
                self.row_update(), self.pick("", "v(i) = iand(v(i) - f * v(k), 255)")]
        rows = "do i = k+1, n"
        if self.chance(0.4):
            rows = f"do i = 1, n\nif ({self.pick('i == k', 'k == i', 'i <= k', 'k < i', 'i == k+1')}) cycle"
        pivot = self.pick("l = k", f"l = k + mod({self.at('k', 'k')}, n + 1 - k)")
        return "\n".join(["do k = 1, n", pivot, rows, *filter(None, body), "end do", "end do"])

    def crossing_sums(self) -> str:
        sums = [f"v(j) = ieor(v(j), a(j, i) + {self.pick('1', 'b(i, 1)', 'w(i)')})",
                f"w(i) = ieor(w(i), a(j, i) + {self.pick('2', 'b(j, 1)', 'v(j)')})"]
        start = self.pick("", "w(i) = 0\n")
        self.random.shuffle(sums)
        return "\n".join([f"do i = 1, n\n{start}do j = 1, n", *sums, "end do", "end do"])

    def scratch_element(self) -> str:
        def use(row: str) -> str:
            source = self.pick(*[f"b({row}, i)"] * 4, "v(i)", "v(1)")
            guard = self.pick(*[""] * 4, f"if (a({row}, i) > 99) ")
            return f"{guard}v(i) = iand(a({row}, i) + {source}, 255)\na({row}, i) = iand(3 * v(i), 255)"

        pieces = [f"do j = 2, {self.pick('n', 'i')}\n{use('j')}\nend do" for _ in range(self.small(1, 2))]
        pieces.insert(self.small(0, len(pieces)), use("1"))
        return "\n".join(["do i = 1, n", *pieces, "end do"])

    def repeated_update(self) -> str:
        """The inner loop moves neither element, and in some iteration they are the same."""
        own, other = self.at("j", "k"), self.at("j", self.pick("j", "n+1-j", "l", "1"))
        steps = [f"f = {other}", f"{own} = iand({own} + f + i, 255)"]
        loops = ["do k = 1, n", "do j = 1, n", "do i = 1, n"]
        return "\n".join(["l = n", *loops, *steps[::self.random.choice([1, 1, -1])], *["end do"] * 3])

    def construct(self) -> str:
        return self.pick(*[self.elimination] * 5, self.crossing_sums, self.scratch_element,
                         self.repeated_update)


class BlockSweeps(Bodies):
    """Each point is a record that needs the new ones of its neighbours."""

    plain_share = 0.7
    layout = "plain"
    lengths = (1, 1, 2)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.fields = self.small(2, 3)
        self.sizes = {"n": self.extent(4, 13, 30, 41), "m": self.extent(5, 9, 20)}
        record, grid = (1, str(self.fields)), ((-1, "n+2"), (0, "m+1"))
        self.arrays("uv", "integer", (record, *grid), range(256))
        self.arrays("a", "integer", (record, record, *grid), range(4), is_shown=False)
        self.arrays("c", "integer", grid, range(256), is_shown=False)
        self.scalars("integer", total=0)
        for name in "ij":
            self.add(Variable(name, "integer", (), [0], is_shown=self.chance(0.1), is_index=True))

    def term(self, target: int, back: int) -> str:
        field = self.small(1, self.fields)
        near = [(0, 0), (back, 0), (0, back), (-back, 0), (0, -back), (2 * back, 0), (back, back),
                (-back, back)]
        along, across = self.random.choices(near, [3, 3, 3, 1, 1, 1, 1, 1])[0]
        factor = self.pick("", "", "2 * ", f"a({target}, {field}, i, j) * ")
        neighbour = f"{factor}u({field}, i{along:+}, j{across:+})"
        return self.pick(*[neighbour] * 5, f"v({field}, i, j)", "c(i, j)")

    def construct(self) -> str:
        back = self.random.choice([-1, -1, 1])
        fields = self.random.sample(range(1, self.fields + 1), self.fields - self.chance(0.2))
        body = [f"{self.pick('', '', '', 'if (c(i, j) > 70) ')}u({field}, i, j) = iand("
                + " + ".join(self.term(field, back) for _ in range(self.small(2, 4))) + ", 255)"
                for field in fields]
        if self.chance(0.6):  # which ties the statements together, along both loops
            body[0] = body[0].replace("iand(", f"iand(u({fields[-1]}, i{back:+}, j) + ")
            first = f"u({fields[0]}, i, j"
            body[-1] = body[-1].replace("iand(", f"iand({first}{back:+}) + {first}) + ")
        body += ["total = ieor(total, u(1, i, j))"] * self.chance(0.2)
        body += [f"v({field}, i, j) = u({field}, i, j) / 2" for field in fields] * self.chance(0.15)
        loops = ["do j = 1, m", "do i = 1, n"] if back < 0 else ["do j = m, 1, -1", "do i = n, 1, -1"]
        return "\n".join([*loops, *body, "end do", "end do"])
