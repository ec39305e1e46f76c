"""Grids whose coefficients are quotients and roots of arrays with fewer dimensions."""

from generators.composed.bodies import Bodies, Variable


class Invariants(Bodies):
    """Some of the loops change the coefficients, or never reach them."""

    plain_share = 0.7
    lengths = (1, 2, 2)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes = {"n": self.extent(40, 67), "m": self.extent(30, 45)}
        self.arrays("uv", "real", ((0, "n+1"), (1, "m")), [0, 1.5, -2, 7])
        self.arrays("de", "real", ((0, "n+m+1"),), [0.3, 1, 2.5, 7])
        self.add(Variable("p", "integer", ((1, "n"),), [0, 1], is_index=True, is_shown=False))
        self.scalars("real", c=3)
        for name in "ijt":
            self.add(Variable(name, "integer", (), [1], is_shown=self.chance(0.1), is_index=True))

    def coefficient(self) -> str:
        def value() -> str:
            return self.pick("d(i)", "d(i)", "d(i+1)", "e(j)", "e(j)", "e(n+1-i)", "c", "real(i)",
                             "d(i+j)", "d(p(i))", "real(t)", "real(1 + n / i)")

        return self.pick(f"({value()} / {value()})", f"({value()} * {value()} / {value()})",
                         f"sqrt({value()})")

    def nest(self) -> str:
        target = self.pick("u(i, j)", "v(i, j)")
        terms = [f"{self.coefficient()} * {self.pick('u(i, j)', 'v(i, j)', 'v(i, j)')}"
                 for _ in range(self.small(1, 3))]
        guard = self.pick(*[""] * 5, "if (v(i, j) > 0) ")
        body = f"{guard}{target} = max(-9.0, min(9.0, {' - '.join(terms)}))"
        rows = self.pick(*["1, n"] * 6, "2, n-1", "n, 1, -1", "1, min(n, j)")
        change = self.pick(*[""] * 8, "e(j) = d(j)\n", "d(j+1) = 2\n", "c = e(j)\n")
        columns = self.pick("m", "m", "m", "m - t")
        return f"do j = 1, {columns}\n{change}do i = {rows}\n{body}\nend do\nend do"

    def construct(self) -> str:
        nests = [self.nest() for _ in range(self.small(1, 2))]
        end = self.pick(*[""] * 5, "d(t) = e(t)", "if (u(0, t) > 5) exit")
        return "\n".join([f"do t = 1, min(m, {self.small(7, 9)})", *nests, *filter(None, [end]), "end do"])
