"""Programs whose names share storage: EQUIVALENCE, COMMON, pointers, records and complex arrays."""

from generators.dice import Dice

PLAIN, EQUIVALENT, POINTERS = ("a", "b"), ("e", "f", "g", "h"), ("p", "q", "r")
INTEGER_PARTS = ("cells({})%n", "cells({})%v(1)", "cells({})%v(2)", "pairs({})%u", "pairs({})%w", "box%s({})")
REAL_PARTS = ("cells({})%x", "z({})%re", "z({})%im", "parts({})")


class Sharing(Dice):
    """Every vector has at least 4n elements, and values are wrapped or clamped as they are assigned."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.n = self.random.choice([12, 70, 300])

    def subscript(self) -> str:
        return self.pick(*["i"] * 5, f"i+{self.small(1, 3)}", "2*i", "n+1-i", "i+n", "k", "k", "m")

    def integer_variable(self) -> str:
        name = self.pick(*PLAIN, *EQUIVALENT, *POINTERS * 2)
        return self.pick(name + "({})", name + "({})", self.pick(*INTEGER_PARTS)).format(self.subscript())

    def integer(self) -> str:
        first, second = self.integer_variable(), self.pick(self.integer_variable, "i", "k", "lone", "one")
        real = self.pick(*REAL_PARTS).format(self.subscript())
        return self.pick(*[f"{first} + 3 * {second}"] * 3, f"max({first}, {second}) + 1",
                         f"int({real}) + {first}")

    def complex(self) -> str:
        first, second = (f"{self.pick('z', 'y')}({self.subscript()})" for _ in range(2))
        return self.pick(f"{first} * conjg({second}) / (1 + real({second})**2 + aimag({second})**2)",
                         f"0.5 * ({first} - {second})", f"{first} * (0, 1)", f"{first} / (1, -1)",
                         f"cmplx(aimag({first}), mod({self.integer_variable()}, 9))")

    def assignment(self) -> str:
        here, there = self.subscript(), self.subscript()
        text = self.pick(*[lambda: f"{self.integer_variable()} = mod({self.integer()}, 997)"] * 6,
                         lambda: f"{self.pick('z', 'y')}({here}) = {self.complex()}",
                         lambda: f"{self.pick(*REAL_PARTS).format(here)} = mod({self.integer()}, 9) * 0.5",
                         f"cells({here}) = cells({there})",
                         f"pairs({here}) = pair(pairs({there})%w, pairs({there})%u)",
                         lambda: f"{self.pick('lone', 'one')} = mod({self.integer()}, 997)",
                         lambda: f"total = total + {self.integer_variable()}")
        return self.pick(*[""] * 5, lambda: f"if (btest({self.integer_variable()}, 1)) ") + text

    def loop(self) -> str:
        start, gain = self.random.choice([("1", "1"), ("2", "2"), ("3*n", "-two"), ("n", "two - 2")])
        body = [self.assignment() for _ in range(self.small(1, 3))]
        body.insert(self.small(0, len(body)), f"k = k + ({gain})")
        bounds = self.pick(*["1, n"] * 4, "n, 1, -1", "2, n, 3", "1, n * (two - 1)")
        return "\n".join([f"k = {start}", f"do i = {bounds}", *body, "end do", "total = mod(total + k, 997)"])

    def target(self) -> str:
        first = self.small(1, 4)
        return self.pick("a", "b", f"a({first}:)", f"b({first}:4*n+{first}*two)", "a(8*n:1:-1)", "b(::two)",
                         "cells%n", "pairs%w", "box%s", *POINTERS)

    def section(self, names: tuple[str, ...] = PLAIN + POINTERS) -> str:
        first = self.small(1, 3)
        return f"{self.pick(*names)}({self.pick(f'{first}:n+{first - 1}', 'n:1:-1', '2:2*n:2')})"

    def product(self) -> str:
        loops = [f"do {each} = 1, {self.pick('side', 'side - 1', '6 * two')}" for each in "ijk"]
        self.random.shuffle(loops)
        return "\n".join([*loops, "zc(i, j) = zc(i, j) + za(i, k) * conjg(zb(k, j))", *["end do"] * 3])

    def statement(self) -> str:
        """gfortran may copy a pointer's section in and out of a TARGET dummy, so `blend` gets none."""
        return self.pick(*[self.loop] * 6, lambda: f"{self.pick(*POINTERS)} => {self.target()}",
                         "r => p\np => q\nq => r", "call reshaped(n)", self.product,
                         "zc = zc + matmul(za, zb)",
                         lambda: f"call blend({self.section(PLAIN)}, {self.section(PLAIN)})",
                         lambda: f"{self.section()} = mod({self.section()} + 2 * {self.section()}, 997)")

    def program(self) -> str:
        steps = "\n".join(self.statement() for _ in range(self.small(3, 6)))
        vectors = [*PLAIN, "e", "g", "h", "cells%n", "cells%v(1)", "cells%v(2)",
                   "pairs%u", "pairs%w", "box%s"]
        shown = "\n".join(f"print *, sum(mod({each} * [(i, i = 1, 8 * n)], 1009))" for each in vectors)
        return f"""program sharing
integer, parameter :: n = {self.n}
type cell
integer :: n
real :: x
integer :: v(2)
end type
type pair
integer :: u, w
end type
type holder
integer, {self.pick('allocatable', 'pointer')} :: s(:)
end type
type(cell), target :: cells(8*n)
type(pair), target :: pairs(8*n)
type(holder), target :: box
integer, target :: a(8*n), b(8*n)
integer, pointer :: p(:), q(:), r(:), one
integer :: e(8*n), f(4*n), g(8*n), h(8*n), two, total, time
complex :: z(4*n), y(4*n)
real :: parts(8*n)
integer, parameter :: side = {self.pick('12', '19')}
complex :: za(side, side), zb(side, side)
complex, allocatable :: zc(:, :)
common /both/ g, h
equivalence (f, e({self.pick('1', '2', 'n', '4*n+1')})), (lone, e({self.small(1, 12)})), (z, parts)
two = 2 + command_argument_count()
m = two + 3
total = 0
allocate (box%s(8*n))
do i = 1, 8*n
a(i) = mod(i * 7, 101); b(i) = mod(i, 13); e(i) = mod(i * 3, 17); g(i) = i / 9; h(i) = mod(i, 5)
cells(i) = cell(mod(i, 19), 0.25 * mod(i, 7), [i / 5, 4]); pairs(i) = pair(mod(i, 23), -i / 4)
box%s(i) = mod(i, 29); parts(i) = mod(i, 5) - 2
end do
y = 1
allocate (zc(side * (two - 1), side))
forall (i = 1:side, j = 1:side) za(i, j) = cmplx(i, mod(j, 3))
zb = transpose(za) - 4; zc = 0
p => a; q => b; r => a(2:); one => {self.pick('a(7)', 'cells(5)%n', 'b(8*n)')}
do time = 1, {self.small(1, 3)}
{steps}
end do
{shown}
print *, total, cells(:n:5)%x, z(:2*n:7), y(:2*n:7), zc(::5, ::3)
contains
subroutine blend(u, v)
integer, target :: u(:), v(:)
do j = 1, size(u)
u(j) = mod(u(j) + v(j) + 1, 997)
end do
end subroutine
end program
subroutine reshaped(m)
common /both/ k({4 * self.n}, 4)
do j = 1, m
k(j, {self.small(1, 4)}) = mod(k(j + 1, {self.small(1, 4)}) + j, 997)
end do
end subroutine
"""
