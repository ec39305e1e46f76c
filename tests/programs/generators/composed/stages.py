"""Transforms and trees, whose strides change with the stage, and nests with values that run beside them."""

from generators.composed.bodies import Bodies

BYTES = range(256)


class Stages(Bodies):
    """Integers are from 0 to 255, and reals stay below a few thousand."""

    lengths = (1, 1, 2)
    plain_share = 0.4

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes = {"n": self.extent(16, 32, 64, 64, 128, 100), "side": self.extent(5, 12, 30)}
        self.arrays("ab", "integer", ((0, "3*n+3"),), BYTES)
        self.arrays("xy", "real", ((0, "3*n+3"),), [each / 7 for each in range(1, 99)])
        self.arrays("fg", "real", ((0, "side+1"), (0, "n+1")), [each / 9 for each in range(1, 99)])
        self.scalars("integer", t=2)
        self.scalars("real", p=0.5, q=1.5, r=0.25)
        self.indices(i=0, j=0, k=0, half=1)

    def running(self) -> str:
        """Most need nothing from the inner loop."""
        return self.pick("p = 0.5 * p + 0.25", "p = 0.75 * p + y(j) / 64", "p = 0.5 * p + x(j) / 64",
                         "r = p\np = 0.5 * r - 0.25 * q\nq = 0.25 * r + 0.5 * q + 1",
                         "if (j > 3) p = 0.5 * p + 1", "q = 0.5 * p\np = q + j / 256.0")

    def butterflies(self) -> str:
        """Subscripts stay below twice the larger of n and half."""
        if self.chance(0.5):
            body = "t = a(i + half)\na(i + half) = ieor(a(i), t)\na(i) = iand(a(i) + t + b(j), 255)"
            after = ""
        else:
            body = "r = x(i + half) * p\nx(i + half) = (x(i) - r) / 8\nx(i) = (x(i) + r) / 8 + 1"
            after = self.running()
        step = self.pick(*["2 * half"] * 4, "half", "2 * half + 1")
        return self.pick(f"do j = 1, half\ndo i = j, n, {step}\n{body}\nend do\n{after}\nend do",
                         f"do j = 1, n, {step}\ndo i = j, j + half - 1\n{body}\nend do\nend do",
                         "do i = 1, half\nb(i) = iand(a(2 * i) + a(2 * i - 1), 255)\nend do\n"
                         "a(1:half) = b(1:half)",
                         f"do i = half, n, {step}\na(i) = iand(a(i) + a(i - half), 255)\nend do")

    def stages(self) -> str:
        body = self.butterflies()
        early = self.pick("", "", "", "if (half == 8) exit\n", "if (a(1) > 200) exit\n",
                          "if (half == 2) cycle\n")
        return self.pick(
            f"half = 1\ndo while (half < n)\n{body}\nhalf = {self.pick('2', '2', '3')} * half\nend do",
            f"half = n\ndo\nhalf = half / 2\nif (half < 1) exit\n{early}{body}\nend do",
            f"do k = {self.pick('0, 3', '3, 0, -1', '0, 6, 2')}\nhalf = min(2**k, n + 1)\n"
            f"{early}{body}\nend do")

    def beside(self) -> str:
        inner = self.pick("f(i, j) = f(i, j) / 2 + p", "g(i, j) = f(i, j-1) / 4 * p + q",
                          "f(i, j) = f(i, j-1) / 2 + p", "g(i, j) = p\nx(j) = g(i, j)",
                          "f(i, j) = p\np = p / 2 + 1")
        parts = [f"do i = 1, side\n{inner}\nend do", self.running(), *[self.running()] * self.small(0, 1)]
        self.random.shuffle(parts)
        return "\n".join([f"do j = {self.pick('1, n', '1, n', 'n, 1, -1')}", *parts, "end do"])

    def construct(self) -> str:
        return self.pick(self.stages, self.stages, self.beside)
