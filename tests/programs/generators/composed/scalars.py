"""Nests in which scalars are set, changed and used at every depth, in no particular pattern."""

import re

from generators.composed.bodies import Bodies, Variable

BYTES = range(256)
SCALARS = "stu"


class Scalars(Bodies):
    """All values are from 0 to 255. Row `j` of `e` runs from `first(j)` to before `first(j+1)`."""

    lengths = (1, 1, 2)
    plain_share = 0.6
    odd_share = 0.1

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        n, m = self.pick("12", "40", "70"), self.pick("3", "9", "50", "130", "300")
        first = [1]
        for _ in range(int(n)):
            first.append(first[-1] + self.small(0, 12))
        self.sizes = {"n": int(n), "m": int(m), "entries": first[-1]}
        self.arrays("ab", "integer", ((0, "m"), (0, "n")), BYTES)
        self.arrays("xy", "integer", ((0, "n"),), BYTES)
        self.arrays("vw", "integer", ((0, "m"),), BYTES, is_shown=self.chance(0.5))
        self.arrays("ef", "integer", ((0, "entries"),), BYTES)
        self.arrays("h", "integer", ((0, "255"),), BYTES)
        self.add(Variable("first", "integer", ((1, "n+1"),), first, is_listed=True))
        for name in SCALARS:
            self.add(Variable(name, "integer", (), BYTES, is_shown=self.chance(0.3)))
        self.indices(i=0, j=0, k=0, l=0)

    def scalar(self) -> str:
        return self.pick("s", "s", "t", "t", "u")

    def value(self, elements: list[str]) -> str:
        one = self.pick(self.scalar(), self.random.choice(elements))
        other = self.pick(self.scalar(), self.random.choice(elements), "j", self.pick("3", "3", "k"))
        return self.pick(one, f"{one} / 2", f"ieor({one}, iand({other}, 255))",
                         *[f"iand({one} + {other}, 255)"] * 2, f"iand(3 * {one} + {other}, 255)")

    def statement(self, elements: list[str], share_of_stores: float) -> str:
        """The first two elements may be written."""
        scalar, element = self.scalar(), self.random.choice(elements)
        if self.chance(share_of_stores):
            place = self.pick(*elements[:2] * 4, f"h({self.pick(scalar, element)})")
            text = f"{place} = " + self.pick(self.value(elements), f"iand({place} + {scalar}, 255)")
        else:
            text = f"{scalar} = " + self.pick(
                *[self.value(elements)] * 3, f"ieor({scalar}, {element})", f"max({scalar}, {element})",
                f"iand({scalar} + 1, 255)")
        test = f"{self.pick(self.scalar(), element)} {self.pick('> 99', '/= 0')}"
        return self.pick(*[text] * 7, f"if ({test}) {text}")

    def inner_loop(self, is_ragged: bool) -> str:
        if is_ragged:
            bounds = "first(j), first(j+1) - " + self.pick(*["1"] * 9, "1 - j / 9 * step")
            elements = ["e(i)", self.pick("f(i)", "f(i)", "x(j)", "b(iand(u, 1), j)"), "f(i)", "h(e(i))",
                        "y(j)"]
        else:
            bounds = self.pick(*["1, m"] * 5, "m, 1, -1", "1, min(j, m)")
            elements = ["a(i, j)", self.pick("b(i, j)", "w(i)", "x(j)"), "b(i, j)", "w(i)",
                        self.pick("v(i)", "v(i)", "a(i-1, j)", "a(i, j-1)")]
        body = [self.statement(elements, 0.6) for _ in range(self.random.choice([1, 1, 2, 3]))]
        loop = "\n".join([f"do i = {bounds}", *body, "end do"])
        return re.sub(r"\bi\b", self.pick("i", "i", "k"), loop)

    def nest(self, is_ragged: bool, bounds: str = "1, n") -> str:
        elements = ["x(j)", "y(j)", "y(j)", "b(1, j)"]
        lines = [f"{each} = {self.pick('0', 'j', 'y(j)')}" for each in SCALARS if self.chance(0.8)]
        for _ in range(self.random.choice([1, 1, 2, 3])):
            lines += [self.statement(elements, 0.15) for _ in range(self.small(0, 2))]
            lines.append(self.inner_loop(is_ragged))
        if self.chance(0.1):
            total = f"do i = 1, m\ns = {self.pick('ieor', 'max')}(s, a(i, j))\nend do"
            lines = ["u = s", total, self.pick("if (y(j) > 99) s = u", "s = ieor(u, y(j))")]
        if self.chance(0.05):
            bounds_of_k = self.pick("k + 1, 60, 2", "1, k")
            lines += ["k = iand(y(j), 31)", f"do k = {bounds_of_k}", "t = iand(3 * t + k, 255)", "end do"]
        lines += [self.statement(elements, 0.8) for _ in range(self.small(0, 2))]
        return "\n".join([f"do j = {bounds}", *lines, "end do"])

    def construct(self) -> str:
        if self.chance(0.1):
            return f"j = 1\ndo l = 1, 2\n{self.nest(False, 'j, j + n / 2 - 1')}\nend do"
        is_ragged = self.chance(0.5)
        return "\n".join(self.nest(is_ragged) for _ in range(self.random.choice([1, 1, 2])))
