"""Sweeps that take a grid a line at a time, through work rows with boundary cells."""

from dataclasses import dataclass

from generators.composed.bodies import Bodies, Variable

HALO = 3


@dataclass
class Row:
    """It has values from `low` to `high` beyond the line's last point."""

    name: str
    low: int = 1
    high: int = 0


class Lines(Bodies):
    plain_share = 0.8
    layout = "plain"
    lengths = (1,)
    odd_share = 0.1

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.fields = self.small(2, 6)
        length, count = self.extent(3, 5, 20, 30, 45, 70, 140), self.extent(8, 11, 16, 21, 24)
        self.along_rows, self.has_records = self.chance(0.5), self.chance(0.7)
        self.sizes = {"n": length, "m": count}
        line, record = (1 - HALO, f"n+{HALO}"), (1, str(self.fields))
        grid = (line, (1, "m")) if self.along_rows else ((1, "m"), line)
        values = range(256)
        self.arrays("ab", "integer", grid, values)
        self.arrays("q", "integer", (record, *grid) if self.has_records else (*grid, record), values)
        self.arrays("c", "integer", (line,), values, is_shown=False)
        self.arrays("r", "integer", ((1, "m"),), values)
        self.arrays("uvw", "integer", (line,), [0], is_shown=False)
        fields = (record, line) if self.has_records else (line, record)
        self.arrays("xy", "integer", fields, [0], is_shown=False)
        self.scalars("integer", total=0, flag=self.small(0, 1))
        self.indices(j=0)
        for name in "iklsz":
            self.add(Variable(name, "integer", (), [0], is_shown=self.chance(0.03), is_index=name in "ikl"))

    def machine(self) -> list[str]:
        """Lines that fit in the scratchpad are mostly left there."""
        usual = super().machine()[:None if self.chance(0.3) else 2]
        return [*usual, "--set clusters.scratchpad_words=4" * self.chance(0.7)]

    def at(self, name: str, place: str, field: int | str) -> str:
        subscripts = [place] if name not in "abq" else [place, "j"] if self.along_rows else ["j", place]
        if name in "qxy":
            subscripts.insert(0 if self.has_records else len(subscripts), str(field))
        return f"{name}({', '.join(subscripts)})"

    def each_field(self, name: str) -> list[int]:
        if name not in "qxy":
            return [1]
        return [each for each in range(1, self.fields + 1) if name != "q" or self.chance(0.9)] or [1]

    def term(self, row: Row, counter: str, low: int, high: int) -> str:
        """Now and then it reaches what this line has not written."""
        first, last = (row.low, row.high) if self.chance(0.997) else (1 - HALO, HALO)
        least, most = first - low, last - high
        return self.at(row.name, f"{counter}{self.small(least, most):+}", self.small(1, self.fields))

    def assignment(self, target: str, terms: list[str], may_skip: bool) -> str:
        extra = self.pick("", "", "", "", " + j", " + s")
        text = f"{target} = iand({' + '.join(f'{self.small(1, 5)} * {each}' for each in terms)}{extra}, 255)"
        if not self.chance(0.15):
            return text
        test = f"if ({terms[0]} > 100)"
        return f"{test} {text}" if may_skip else f"{test} then\n{text}\nelse\n{target} = 7\nend if"

    def loop(self, target: Row, rows: list[Row]) -> str:
        is_grid = target.name in "abq"
        is_update = is_grid or target in rows
        sources = self.random.sample(rows[-3:], min(self.small(1, 2), len(rows[-3:])))
        if not is_grid:
            sources = [rows[-1], *sources[1:]]
        low = max(*(each.low for each in [*sources, *[target] * is_update]), self.small(-1, 1))
        high = min(*(each.high for each in [*sources, *[target] * is_update]), self.small(0, 2))
        low, high = min(low + self.small(0, 1), 1 + HALO), max(high - self.small(0, 1), -HALO)
        counter = self.pick("i", "i", "k")
        body = []
        for field in self.each_field(target.name):
            used = self.random.choices(sources, k=self.small(1, 3))
            terms = [self.term(row, counter, low, high) for row in used]
            terms += [self.pick(counter, f"c({counter})")] * self.chance(0.2)
            body.append(self.assignment(self.at(target.name, counter, field), terms, is_update))
        own = self.at(target.name, counter, 1)
        body.append(self.pick(*[""] * 14, f"total = ieor(total, {own})", f"s = iand(s + {own}, 63)",
                              f"z = {own} / 2\n{own} = z + 1",
                              f"if ({own} > 99) cycle\n{own} = {own} + 1"))
        if not is_update:
            target.low, target.high = low, high
        return "\n".join([f"do {counter} = {low}, n{high:+}", *filter(None, body), "end do"])

    def boundaries(self, row: Row) -> str:
        """Copies of the nearest cells, constants, or, which no shift can serve, copies of the far ones."""
        statements = []
        for _ in range(self.small(0, 2) * (1 - HALO < row.low and row.high < HALO - 1)):
            row.low, row.high = max(row.low - 1, 1 - HALO), row.high + 1
            ends = [(f"{row.low}", f"{row.low + 1}"), (f"n{row.high:+}", f"n{row.high - 1:+}")]
            if self.chance(0.04):
                ends = [(ends[0][0], ends[1][1]), (ends[1][0], ends[0][1])]
            for edge, inside in self.random.sample(ends, 2):
                form = self.pick("{}", "{}", "255 - {}", "j")
                for field in self.each_field(row.name):
                    value = form.format(self.at(row.name, inside, field))
                    statements.append(f"{self.at(row.name, edge, field)} = {value}")
        return "\n".join(statements)

    def adjustment(self, row: Row) -> str:
        """By a loop over the fields, or at both ends under a steady test."""
        own, last = self.at(row.name, "i", "l"), f"n{row.high:+}"
        ends = [self.at(row.name, place, 1) for place in (str(row.low), last)]
        sweep = f"do l = 1, {self.fields}\ndo i = {row.low}, {last}\n{own} = ieor({own}, l)\nend do\nend do"
        mirror = "\n".join(f"{each} = 255 - {each}" for each in ends)
        return self.pick(sweep, f"if (flag > 0) then\n{mirror}\nend if",
                         f"if (flag > 0) then\n{sweep}\nelse\n{mirror}\nend if")

    def construct(self) -> str:
        grids = [Row(name, 1 - HALO, HALO) for name in self.random.choices("abq", k=self.small(1, 2))]
        rows = list(grids)
        body = ["s = mod(j, 4)"]
        for name in self.random.sample("uvwxy", self.small(1, 3)):
            row = Row(name)
            body += [self.loop(row, rows), self.boundaries(row), self.adjustment(row) * self.chance(0.3)]
            rows.append(row)
            first, last = self.at(name, str(row.low), 1), self.at(name, f"n{row.high:+}", 1)
            body.append(self.pick(*[""] * 12, lambda: self.loop(self.random.choice(rows), rows),
                                  f"s = {first}", f"r(j) = {last}", f"s = {last}"))
        body += [self.loop(self.random.choice([*grids, Row("b", 1 - HALO, HALO)]), rows)
                 for _ in range(self.small(1, 2))]
        body.append(self.pick("", "", "r(j) = s"))
        return "\n".join(["do j = 1, m", *filter(None, body), "end do"])
