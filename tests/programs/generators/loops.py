"""Irregular programs: guards, early exits, gathers, carried scalars, overlapping sections and calls."""

from collections.abc import Callable

from generators.dice import Dice

INTEGERS, REALS, MATRICES = ("a", "b", "c"), ("x", "y"), ("p", "q")
SCALARS, TOTALS = ("s", "t", "u"), ("total", "other")
SIDE = 24  # a matrix is (0:SIDE+1, 0:SIDE+1), and the loops over it stay within 1..SIDE
PROCEDURES = """subroutine blend(v, by)
integer :: v(0:), by(:)
v = (v + by) / 2
end subroutine
subroutine smear(v, length)
integer :: length, v(length)
v(2:) = ieor(iand(v(:length-1), 255), 5)
end subroutine
"""


class Loops(Dice):
    """Integers stay below 1000 in magnitude and reals below 100, since each assignment wraps or clamps."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.n = self.random.choice([9, 40, 130, 700])
        self.counters: list[str] = []  # i runs within 1..n, and j and k within 1..SIDE

    def subscript(self) -> str:
        """Within -SIDE-9 .. 3n+3*SIDE+9."""
        counter = self.pick(*self.counters[-1:] * 5, *self.counters, "m")
        return self.pick(*[counter] * 7, *[f"{counter}{self.small(-3, 3):+}"] * 3, f"2*{counter}+1",
                         f"n+{SIDE}-{counter}", f"{counter}+n+{SIDE}", f"order({counter})", f"{counter}/2",
                         f"{counter}*two", f"{counter}+{self.pick(*self.counters, 'm')}")

    def cell(self) -> str:
        names = [each for each in self.counters if each != "i"] or ["m"]
        row, column = (self.pick(*names * 3, "m") + self.pick("", "", "", "+1", "-1") for _ in range(2))
        return f"{self.pick(*MATRICES)}({row}, {column})"

    def element(self) -> str:
        is_flat = self.counters[-1:] == ["i"] or self.small(0, 2) == 0
        return f"{self.pick(*INTEGERS)}({self.subscript()})" if is_flat else self.cell()

    def integer(self, depth: int) -> str:
        if depth == 0:
            return self.pick(*[self.element] * 6, *self.counters, "m", self.pick(*SCALARS), "7")
        left, right = self.integer(depth - 1), self.integer(self.small(0, depth - 1))
        return self.pick(*[f"({left} {sign} {right})" for sign in "++--"],
                         f"mod({left}, 30) * mod({right}, 30)",
                         f"{self.pick('min', 'max', 'ieor', 'ior', 'dim', 'sign')}({left}, {right})",
                         f"({left} / {self.small(1, 9)})", f"modulo({left}, 1 + abs({right}))",
                         f"ishft(iand({left}, 255), {self.small(-3, 2)})",
                         lambda: f"merge({left}, {right}, {self.condition()})",
                         lambda: f"{self.pick('int', 'nint', 'floor')}({self.real(depth - 1)})")

    def real(self, depth: int) -> str:
        if depth == 0:
            return self.pick(*[f"{self.pick(*REALS)}({self.subscript()})"] * 4, "0.3", "w",
                             lambda: f"real({self.integer(0)})")
        left, right = self.real(depth - 1), self.real(self.small(0, depth - 1))
        return self.pick(f"({left} + {right})", f"({left} - {right})", f"({left} * min(abs({right}), 1.5))",
                         f"({left} / (1.0 + abs({right})))", f"sqrt(abs({left}))")

    def condition(self) -> str:
        test = f"{self.integer(0)} {self.pick('<', '>=', '/=')} {self.integer(0)}"
        return self.pick(test, test, f"btest({self.integer(0)}, 0)", f"{self.real(0)} > 1.5",
                         lambda: f"({test} {self.pick('.and.', '.or.', '.neqv.')} {self.condition()})")

    def wrapped(self) -> str:
        value = self.integer(self.random.choice([0, 1, 1, 2, 2, 4]))
        return self.pick(f"iand({value}, 511)", f"mod({value}, 997)")

    def scalar_statement(self) -> str:
        total = self.pick(*TOTALS)
        return self.pick(
            *[lambda: f"{self.element()} = {self.wrapped()}"] * 5,
            *[lambda: f"{self.pick(*REALS)}({self.subscript()}) = max(-99., min(99., {self.real(2)}))"] * 2,
            lambda: f"{self.pick(*SCALARS)} = {self.wrapped()}",
            lambda: f"{total} = {total} {self.pick('+', '-')} mod({self.integer(1)}, 9)",
            lambda: f"{total} = {self.pick('max', 'min', 'ieor')}({total}, {self.integer(1)})",
            lambda: f"w = max(w, min(99., {self.real(1)}))")

    def body(self) -> str:
        return "\n".join(self.pick(
            *[self.scalar_statement] * 12, lambda: f"if ({self.condition()}) {self.scalar_statement()}",
            lambda: f"if ({self.condition()}) {self.pick('cycle', 'cycle', 'cycle', 'exit')}",
            lambda: f"if ({self.condition()}) then\n{self.body()}\nelse\n{self.scalar_statement()}\nend if",
        ) for _ in range(self.random.choice([1, 1, 1, 2, 2, 3, 5])))

    def loop(self, counter: str, inside: Callable[[], str]) -> str:
        outer = [each for each in self.counters if each != "i"]
        last = self.pick("n", "n", "n-1", "m") if counter == "i" else self.pick("m", "side", "5", *outer)
        first = self.pick("1", "1", "2", "two", *outer)
        bounds = self.pick(*[f"{first}, {last}"] * 4, f"{last}, {first}, -1", f"{first}, {last}, 3",
                           f"{first}, {last}, two")
        self.counters.append(counter)
        text = f"do {counter} = {bounds}\n{inside()}\nend do"
        self.counters.pop()
        return text

    def section(self, names: tuple[str, ...] = INTEGERS) -> str:
        """Of n elements."""
        shift = self.small(0, 4)
        return self.pick(*names) + self.pick(*[f"({1 + shift}:n+{shift})"] * 4, "(n:1:-1)", "(2:two*n:two)")

    def array(self) -> str:
        return self.pick(self.section, self.section, "a(order(1:n))", f"cshift({self.section()}, m)",
                         f"int({self.section(REALS)})", lambda: f"({self.array()} - {self.array()} / 2)")

    def array_statement(self) -> str:
        block = self.pick("1:side, 1:side", "0:side-1, 2:", "2:, side:1:-1")
        return self.pick(
            *[f"{self.section()} = mod({self.array()} + {self.integer(0)}, 997)"] * 3,
            f"where ({self.array()} > 99) {self.section()} = mod({self.array()}, 997)",
            f"forall (i = 1:n, a(i) > b(i)) {self.pick(*INTEGERS)}(i) = "
            f"{self.pick(*INTEGERS)}(i{self.small(-2, 2):+})",
            f"{self.pick(*SCALARS)} = mod({self.pick('sum', 'maxval', 'minval')}({self.array()}), 997)",
            f"{self.pick(*SCALARS)} = count({self.array()} < {self.array()})",
            f"p({block}) = {self.pick('', 'transpose')}({self.pick(*MATRICES)}(1:side, 1:side))",
            f"a(1:side) = mod(sum(q({block}), {self.small(1, 2)}), 997)",
            f"call blend({self.section(('a', 'b'))}, {self.section(('c',))})",
            f"call smear({self.section()}, n)")

    def statement(self) -> str:
        if self.counters:
            return self.pick(self.scalar_statement, self.array_statement,
                             *[lambda: self.loop("i", self.body)] * 2,
                             *[lambda: self.loop("k", self.body)] * 3)
        return self.pick(self.scalar_statement, *[self.array_statement] * 3,
                         *[lambda: self.loop("i", self.body)] * 5,
                         *[lambda: self.loop("j", lambda: self.statements(3))] * 3,
                         "print *, s, t, u, total, i")

    def statements(self, most: int) -> str:
        return "\n".join(self.statement() for _ in range(self.small(1, most)))

    def program(self) -> str:
        bounds = f"-{SIDE + 9}:{3 * self.n + 3 * SIDE + 9}"
        vectors = ", ".join(f"{name}({bounds})" for name in (*INTEGERS, *REALS, "order"))
        is_dynamic = self.small(0, 1) == 0
        shape = "allocatable, dimension(:)" if is_dynamic else f"dimension({bounds})"
        size = self.pick(f"integer :: n = {self.n}", f"integer, parameter :: n = {self.n}")
        return f"""implicit none
integer, parameter :: side = {SIDE}
{size}
integer, {shape} :: a, b, c, order
real, {shape} :: x, y
integer :: p(0:side+1, 0:side+1), q(0:side+1, 0:side+1)
integer :: i, j, k, m = {self.small(1, 9)}, two = 2, s = 1, t = 2, u = 3, total = 0, other = 0
real :: w = 0.7
{f"allocate({vectors})" if is_dynamic else ""}
do i = lbound(a, 1), ubound(a, 1)
a(i) = mod(i*37, 211); b(i) = mod(i*i, 97) - 40; c(i) = iand(i*5, 63); order(i) = 1 + modulo(i*7, n)
x(i) = mod(i, 23) / 7.0; y(i) = mod(i*3, 17) - 0.1
end do
forall (i = 0:side+1, j = 0:side+1) p(i, j) = mod(i*11 + j*j, 101)
q = transpose(p) - 50
{self.statements(6)}
{self.statements(6)}
print *, s, t, u, total, other, w + 1, i
print *, hash(a), hash(b), hash(c), hash(int(x * 65536)), hash(int(y * 65536)), hash([p]), hash([q])
contains
integer function hash(v)
integer :: v(:), e
hash = 0
do e = 1, size(v)
hash = mod(hash * 31 + v(e), 1000003)
end do
end function
{PROCEDURES}end
"""
