"""Real sums, products and scans, and complex functions, at zero and near the ends of the range."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from generators.composed.bodies import Bodies, Bounds, Variable


@dataclass(frozen=True)
class Precision:
    kind: int
    top: int  # 2**top overflows
    bottom: int  # 2**bottom is the least subnormal number


SINGLE, DOUBLE = Precision(4, 128, -149), Precision(8, 1024, -1074)
NEUTRAL, INTRINSIC = {"+": 0, "*": 1}, {"+": "sum", "*": "product"}
SCALES: dict[str, list[list[float]]] = {"+": [[0, 1], [0, 1, 1], [0, 1e-30, 1, 1e30]], "*": [[0, 0.1]]}


class Numerics(Bodies):
    """Each construct has variables of its own, since its data are made for it."""

    lengths = (1, 1, 2)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.precision = DOUBLE if self.chance(0.2) else SINGLE
        self.real = f"real({self.precision.kind})"
        self.sizes = {"n": self.extent(100, 257, 600), "m": self.extent(3, 5)}
        self.indices(i=0, j=0)

    def machine(self) -> list[str]:
        return [*super().machine(), "--machine ft64" * (self.precision is DOUBLE)]

    def fresh(self, kind: str, bounds: Bounds = (), values: Sequence[object] = (0,), is_listed: bool = False,
              is_shown: bool = True) -> str:
        return self.add(Variable(f"x{len(self.variables)}", kind, bounds, values, is_listed, is_shown))

    def steps(self, count: int, reach: int) -> list[int]:
        """Any stretch of them sums to at most twice the reach, though every second or eighth may not."""
        cycle = [self.small(-reach, reach) for _ in range(self.random.choice([2, 4, 8, 64, count + 1]))]
        levels = itertools.islice(itertools.cycle(cycle), count + 1)
        return [after - before for before, after in itertools.pairwise(levels)]

    def exact_terms(self, operator: str, count: int) -> list[float]:
        """Any stretch of them, taken in order, gives a result that is exact and finite."""
        top = self.precision.top
        if operator == "+":
            unit = self.random.choice([-2, top - 4, top - 4, self.precision.bottom])
            return [math.ldexp(step, unit) for step in self.steps(count, 7)]
        terms = [math.ldexp(self.random.choice([1, 1, -1]), step)
                 for step in self.steps(count, self.random.choice([1, top // 2 - 2]))]
        if terms and self.chance(0.4):
            terms[self.random.randrange(count)] = 0
        return terms

    def exact_loop(self) -> str:
        operator, line = self.pick("+", "*"), ((1, "n"),)
        terms = self.exact_terms(operator, self.sizes["n"])
        bounds = self.pick("1, n", "1, n", "2, n - 1", "n, 1, -1")
        if operator == "*" and bounds == "1, n" and terms and self.chance(0.5):
            zero = self.random.randrange(len(terms) // 8 + 1)  # only it keeps what follows in range
            terms[zero:] = [0] + [self.random.choice([4, 1e30])] * (len(terms) - zero - 1)
        x, y, t = self.fresh(self.real, line, terms, True), self.fresh(self.real, line), self.fresh(self.real)
        start, step = f"{t} = {NEUTRAL[operator]}\ndo i = {bounds}", f"{t} = {t} {operator} {x}(i)"
        return self.pick(f"{t} = {INTRINSIC[operator]}({x})", f"{start}\n{step}\nend do",
                         f"{start}\nif ({x}(i) /= {NEUTRAL[operator]}) {step}\nend do",
                         f"{start}\n{step}\n{y}(i) = {t}\nend do",
                         f"{y}(:min(n, 1)) = {x}(:min(n, 1))\ndo i = 2, n\n"
                         f"{y}(i) = {y}(i-1) {operator} {x}(i)\nend do")

    def exact_nest(self) -> str:
        operator, grid = self.pick("+", "*"), ((1, "n"), (1, "m"))
        x = self.fresh(self.real, grid, self.exact_terms(operator, self.elements(grid)), True)
        y, row, t = self.fresh(self.real, grid), self.fresh(self.real, grid[1:]), self.fresh(self.real)
        start, scan = f"{t} = {NEUTRAL[operator]}", self.pick("", f"{y}(i, j) = {t}\n")
        column = f"do i = 1, n\n{t} = {t} {operator} {x}(i, j)\n{scan}end do"
        return self.pick(f"{t} = {INTRINSIC[operator]}({x})", f"{row} = {INTRINSIC[operator]}({x}, 1)",
                         f"{start}\ndo j = 1, m\n{column}\nend do",
                         f"do j = 1, m\n{start}\n{column}\n{row}(j) = {t}\nend do")

    def rounded_scan(self) -> str:
        """Only what holds in any order is printed: it never falls, and ends at its total, which is near."""
        operator = self.pick("+", "+", "*")
        scales = self.random.choice(SCALES[operator])
        terms = [NEUTRAL[operator] + self.random.choice(scales) * self.random.random()
                 for _ in range(self.sizes["n"])]
        true = self.fresh(self.real, values=[math.fsum(terms) if operator == "+" else math.prod(terms)])
        x = self.fresh(self.real, ((1, "n"),), terms, is_listed=True, is_shown=False)
        y = self.fresh(self.real, ((0, "n"),), [NEUTRAL[operator]], is_shown=False)
        t = self.fresh(self.real, is_shown=False)
        falls, ends, near = (self.fresh("integer") for _ in range(3))
        return (f"{t} = {NEUTRAL[operator]}\ndo i = 1, n\n{t} = {t} {operator} {x}(i)\n{y}(i) = {t}\nend do\n"
                f"{falls} = count({y}(1:n) < {y}(0:n-1))\n{ends} = merge(1, 0, {y}(n) == {t})\n"
                f"{near} = merge(1, 0, abs({t} - {true}) <= 1e-3 * {true})")

    def complex_function(self) -> str:
        top, kind = self.precision.top, f"complex({self.precision.kind})"
        huge, edge = math.ldexp(0.9, top), top * math.log(2)
        plain = [0, 0, 1, -2, 0.8]
        wide = [*plain, huge, -huge, huge ** 0.6, 4 / huge, -huge ** -0.6]
        moderate = [*plain, huge ** 0.3, huge ** -0.3]
        exponents = [*plain, edge - 0.3, edge + 0.1, edge + 12, -edge - 12]
        form, reals, imaginaries = self.random.choice([
            *[(each, wide, wide) for each in ("sqrt({})", "log({})", "abs({})", "{} ** 0.5", "{} / (4, 3)")],
            *[(each, moderate, moderate) for each in ("{} ** 2.5", "{} ** (1.5, 0.5)", "{} ** 3")],
            ("exp({})", exponents, plain), ("sin({})", plain, exponents), ("cos({})", plain, exponents)])
        line = ((1, "n"),)
        z = self.fresh(kind, line, [f"({x},{y})" for x in reals for y in imaginaries], is_shown=False)
        w = self.fresh(kind, line, ["(0,0)"])
        return self.pick(f"{w} = {form.format(z)}", f"do i = 1, n\n{w}(i) = {form.format(z + '(i)')}\nend do")

    def construct(self) -> str:
        return self.pick(*[self.exact_loop] * 3, *[self.exact_nest] * 2, *[self.rounded_scan] * 2,
                         *[self.complex_function] * 2)
