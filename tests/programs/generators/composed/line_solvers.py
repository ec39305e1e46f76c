"""Sweeps that solve a banded system on each line of a grid, in a work array. All arithmetic is on bytes."""

from generators.composed.bodies import Bodies, Variable


class LineSolvers(Bodies):
    """The ranges that the loops fill and read are variables, so a work array is private only in some runs."""

    plain_share = 0.7
    layout = "plain"
    lengths = (1, 2, 2)
    odd_share = 0.1

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.fields, self.bands = self.small(1, 3), self.small(2, 4)
        self.sizes = {"n": self.extent(5, 7, 12, 20), "m": self.extent(4, 6, 9)}
        self.line = self.small(0, 2)
        grid = [(1, "m"), (1, "m")]
        grid.insert(self.line, (-1, "n+2"))
        record = (1, str(self.fields))
        self.arrays("uv", "integer", (record, *grid), range(256))
        self.arrays("wx", "integer", (record, (1, str(self.bands)), (-1, "n+2")), range(9), is_shown=False)
        for name, value in {"low": self.chance(0.75), "gap": self.chance(0.25)}.items():
            self.add(Variable(name, "integer", (), [int(value)], is_index=True))
        for name in "ijkf":
            self.add(Variable(name, "integer", (), [0], is_shown=self.chance(0.03), is_index=name != "f"))

    def machine(self) -> list[str]:
        return [*super().machine()[:2], "--set clusters.scratchpad_words=8" * self.chance(0.6),
                f"--set srf.cluster_buffers={self.small(4, 6)}" * self.chance(0.3)]

    def point(self, name: str, place: str, field: int = 0) -> str:
        subscripts = ["j", "k"]
        subscripts.insert(self.line, place)
        return f"{name}({field or self.small(1, self.fields)}, {', '.join(subscripts)})"

    def entry(self, work: str, place: str) -> str:
        return f"{work}({self.small(1, self.fields)}, {self.small(1, self.bands)}, {place})"

    def fill(self, work: str) -> list[str]:
        entries = [f"{work}({field}, {band}, {{}})" for band in range(1, self.bands + 1)
                   for field in range(1, self.fields + 1)]
        values = [f"iand({self.point('v', 'i')} + {self.small(1, 5)} * {self.point('u', 'i-1')}, 255)"
                  for _ in entries]
        body = [f"{entry.format('i')} = {value}" for entry, value in zip(entries, values)]
        if self.chance(0.5):
            return [f"do i = 0, {self.pick('n+2', 'n+2-gap')}", *body, "end do"]
        ends = [f"{entry.format(place)} = 1" for place in ("0", "n+1", "n+2") for entry in entries]
        return [*ends, "do i = 1, n", *body, "end do"]

    def forward(self, work: str) -> list[str]:
        """It updates the rows ahead, so each is stored in several iterations."""
        body = [f"f = {self.entry(work, 'i')}"]
        for _ in range(self.small(2, 6)):
            ahead = self.pick("i", "i+1", "i+1", "i+2")
            target = self.pick(self.entry(work, ahead), self.point("u", ahead))
            old = self.pick(target, target, self.entry(work, "i-1"))
            term = self.pick(self.entry(work, "i"), self.point("u", "i"))
            body.append(f"{target} = iand({old} - f * {term}, 255)")
        return [f"do i = {self.pick('1', 'low')}, n", *body, "end do"]

    def backward(self, work: str) -> list[str]:
        body = [f"{self.point('u', 'i', field)} = iand({self.point('u', 'i', field)} - "
                f"{self.entry(work, 'i')} * {self.point('u', self.pick('i+1', 'i+2'))}, 255)"
                for field in range(1, self.fields + 1)]
        return ["do i = n, 1, -1", *body, "end do"]

    def construct(self) -> str:
        work = self.pick("w", "x")
        end = f"{self.point('u', '1')} = {self.entry(work, self.pick('1', 'n', 'min(n, 3)'))}"
        body = [*self.fill(work), *self.forward(work), *[end] * self.chance(0.4), *self.backward(work)]
        return "\n".join(["do k = 1, m", "do j = 1, m", *body, "end do", "end do"])
