"""Tables of dynamic programming that are kept in two rows. All arithmetic is on bytes."""

from generators.composed.bodies import Bodies, Variable


class TwoRows(Bodies):
    """Some steps leave a part of their row unwritten, or copy only a part of it."""

    plain_share = 0.7
    lengths = (1, 1, 2)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes = {"n": self.extent(33, 50, 90), "m": self.extent(34, 60, 192, 200)}
        self.arrays("pc", "integer", ((0, "n+1"),), range(256))
        self.arrays("a", "integer", ((0, "n+1"),), range(4), is_shown=False)
        self.arrays("b", "integer", ((1, "m"),), range(4))
        self.scalars("integer", best=0)
        for name in "ijs":
            self.add(Variable(name, "integer", (), [0], is_shown=self.chance(0.04), is_index=name != "s"))

    def construct(self) -> str:
        back = self.pick("-1", "-1", "-1", "+1")
        above = self.pick(*["p(i)"] * 12, "p(i-1)", "p(i+1)", "c(i)")
        cell = [f"s = iand(c(i{back}) + 2 * {above} + p(i{back}), 255)",
                self.pick(*["c(i) = s"] * 8, "c(i) = merge(s, p(i), a(i) /= b(j))", "if (s > 9) c(i) = s",
                          "if (a(i) == b(j)) then\nc(i) = p(i-1)\nelse\nc(i) = s\nend if"),
                self.pick("", "", "best = max(best, c(i))")]
        edges = [self.pick(*["c(0) = iand(j, 255)"] * 9, "c(0) = iand(p(0) + 1, 255)", ""),
                 self.pick(*["c(n+1) = 7"] * 12, "")]
        step = [*edges, f"do i = {'1, n' if back == '-1' else 'n, 1, -1'}", *cell, "end do",
                self.pick(*[""] * 12, "b(j) = iand(c(n), 3)", "p(0) = 1")]
        copy = self.pick(*["p = c"] * 4, "p(0:n) = c(0:n)", "do i = 0, n+1\np(i) = c(i)\nend do")
        step.insert(self.random.choice([0, len(step)]), copy)
        return "\n".join(["do j = 1, m", *filter(None, step), "end do"])
