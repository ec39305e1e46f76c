"""Regular programs: stencils, chains of them, products, sweeps, records and filters, in any loop order."""

from generators.dice import Dice

GRIDS, SCRATCH = ("a", "b", "c"), ("f", "g")  # scratch arrays are not printed, and so may be contracted
HALO = 4
PROCEDURES = f"""subroutine smooth(from, to)
integer :: from({1 - HALO}:, {1 - HALO}:), to(:, :)
to = (from(0:n-1, 1:m) + from(2:n+1, 1:m) + from(1:n, 2:m+1)) / 3
end subroutine
subroutine flip(from, to)
integer :: from(:, :), to(:, :)
to = transpose(from)
end subroutine
subroutine scale(values, count)
integer :: count, values(count)
values = iand(values * 3, 511)
end subroutine
subroutine add(p, q, side, rows)
integer :: side, rows, p(side, side), q(side, side)
c(1:rows, 1) = iand(sum(p(:rows, :) + q(:rows, :), 2), 511)
end subroutine
elemental integer function blend(p, q)
integer, intent(in) :: p, q
blend = (p + q) / 2
if (p > q) blend = q
end function
"""


class Nests(Dice):
    """Grids have the bounds (1-HALO : n+HALO) both ways. Every assignment wraps its value to below 1000."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.n = self.random.choice([3, 17, 33, 48, 70, 131])
        self.may_wrap = True  # gfortran refuses MOD by a constant 0, even in a loop without iterations

    def near(self, counter: str, reach: int = 1) -> str:
        return f"{counter}{self.random.choice([0, 0, self.small(-reach, reach)]):+}"

    def mixed(self, terms: list[str]) -> str:
        text = terms[0]
        for term in terms[1:]:
            text = self.pick(f"{text} + {term}", f"{text} - 3 * {term}", f"ieor({text}, {term})")
        return self.pick(f"iand({text}, 511)", f"mod({text}, 997)",
                         f"iand(({text}) / {self.small(2, 11)}, 511)")

    def nest(self, body: str, **ranges: tuple[str, str]) -> str:
        counters = list(ranges)
        if self.small(0, 2) == 0:
            self.random.shuffle(counters)
        for counter in counters:
            first, last = ranges[counter]
            bounds = self.pick(*[f"{first}, {last}"] * 9, f"{last}, {first}, -1")
            body = f"do {counter} = {bounds}\n{body}\nend do"
        return body

    def grid(self, body: str, margin: int = 0) -> str:
        return self.nest(body, i=(f"{1 - margin}", f"n+{margin}"), j=(f"{1 - margin}", f"m+{margin}"))

    def stencil(self, sources: tuple[str, ...], reach: int = 1) -> str:
        terms = [f"{self.pick(*sources)}({self.near('i', reach)}, {self.near('j', reach)})"
                 for _ in range(self.random.choice([1, 2, 3, 5, 9]))]
        extra = self.pick("", "", "", "i", "j", "v(i)", "v(j)", "a(j, i)", "step", "b(i, 2)")
        return self.mixed(terms + [extra] if extra else terms)

    def update(self) -> str:
        target = self.pick(*GRIDS)
        sources = tuple(each for each in GRIDS if each != target or self.small(0, 2) == 0)
        statement = f"{target}({self.near('i')}, {self.near('j')}) = {self.stencil(sources, 2)}"
        return self.grid(self.pick(*[statement] * 4, f"if (c(i, j) > 200) {statement}",
                                   f"{statement}\ntotal = ieor(total, {target}(i, j) + i)"))

    def chain(self) -> str:
        """Each link reads the one before a little beyond its own range."""
        reach = self.small(0, 1)
        links = [self.grid(f"f(i, j) = {self.stencil(GRIDS)}", 2 * reach),
                 self.grid(f"g(i, j) = {self.stencil(('f', 'f', 'a'), reach)}", reach),
                 self.grid(f"{self.pick(*GRIDS)}(i, j) = {self.stencil(('g', 'g', 'f', 'c'), reach)}"),
                 self.pick("", "", "b(1:n, 1:m) = g(1:n, 1:m)", "total = maxval(a(1:n, 1:m) - g(1:n, 1:m))")]
        return "\n".join(links)

    def relax(self) -> str:
        grid = self.pick(*GRIDS)
        return f"{self.grid(f'f(i, j) = {self.stencil((grid,), 3)}')}\n{grid}(1:n, 1:m) = f(1:n, 1:m)"

    def product(self) -> str:
        term = f"iand({self.pick('a(i, k)', 'a(k, i)', 'v(i+k)')}, 15) * "
        term += self.pick("b(k, j)", "b(j, k)", "v(k)")
        depth = self.pick("n", "m", "5", "min(n, 12)")
        last = self.pick("mod(s, 997)", "mod(s - c(i, j), 997)")
        return self.pick(
            self.nest(f"c(i, j) = mod(c(i, j) + {term}, 997)", i=("1", "n"), k=("1", depth), j=("1", "m")),
            self.grid(f"s = 1\ndo k = 1, {depth}\ns = s + {term}\nend do\nc(i, j) = {last}"),
            self.nest("s = b(k, j)\ndo i = 1, n\nc(i, j) = iand(c(i, j) + s * a(i, k), 511)\nend do",
                      k=("1", depth), j=("1", "m")),
            self.grid(f"v({self.pick('i', 'j')}) = mod(v({self.pick('i', 'j')}) + a(i, j), 997)"),
            self.grid(f"w({self.pick('i', 'j')}) = a(i, j) + v(j)"),
            self.nest("pair = 1\ndo j = 1, m\npair = pair + iand(r(1:2, j) - r(2:3, i), 63)\nend do\n"
                      "c(1:2, i) = mod(pair, 997)", i=("1", "n")),
            f"v(1:n) = mod(matmul({self.pick('a', 'b')}(1:n, 1:m), iand(w(1:m), 7)), 997)")

    def sweep(self) -> str:
        grid = self.pick(*GRIDS)
        back = self.pick("i-1, j", "i, j-1", "i-2, j", "i, j-3", "i+1, j", "i-1, j-1", "i+1, j-1")
        return self.grid(f"{grid}(i, j) = {self.mixed([f'{grid}({back})', self.stencil(GRIDS, 0)])}")

    def triangle(self) -> str:
        bounds = self.pick("1, j", "j, n", "j+1, n", "n, j, -1", "n-j+1, n", "j-2, j+2", "1, j-1", "j, n, 2")
        target = self.pick(*GRIDS)
        body = self.pick(f"{target}(i, j) = {self.stencil(GRIDS)}",
                         "v(i) = mod(v(i) + a(i, j) * w(j), 997)",
                         f"total = ieor(total, {target}(i, j) + i)",
                         "s = a(i, j)\na(i, j) = a(j, i)\na(j, i) = s",
                         "do k = 1, j\nc(i, j) = mod(c(i, j) + iand(a(i, k), 7) * b(j, k), 997)\nend do")
        return f"do j = 1, m\ndo i = {bounds}\n{body}\nend do\nend do"

    def by_hand(self) -> str:
        """Blocks, work vectors, skipped zeros, and time levels in one array."""
        size = self.pick("4", "16")
        update = self.pick(f"c(i, j) = {self.stencil(('a', 'b', 'b', 'b', 'c'))}",
                           "v(i) = mod(3 * v(i) + a(i, j), 997)", "s = a(j, i)\nb(i, j) = s")
        work = self.pick("work", "work", "w")
        return self.pick(
            f"do k = 1, m, {size}\ndo l = 1, n, {size}\ndo j = k, min(k+{size}-1, m)\n"
            f"do i = l, min(n, l+{size}-1)\n{update}\n" + "end do\n" * 4,
            f"do j = 1, m\n{work}({self.pick('1', '1', '2')}:n) = j\ndo k = 1, m\n"
            f"{work}(1:n) = mod({work}(1:n) + iand(a(1:n, k), 7) * b(k, j), 997)\nend do\n"
            f"c(1:n, j) = {work}(1:n)\nend do",
            "do j = 1, m\ndo k = 1, n\nif (b(k, j) > 40) then\ns = iand(b(k, j), 7)\n"
            "c(1:n, j) = mod(c(1:n, j) + s * a(1:n, k), 997)\nend if\nend do\nend do",
            f"k = iand(total, 1)\nl = {self.pick('iand(step, 1)', '1 - k')}\n"
            + self.grid(f"x(i, l, j) = {self.mixed(['x(i-1, k, j)', 'x(i+1, k, j)', 'x(i, k, j-1)'])}"))

    def window(self) -> str:
        tap = self.pick("a(i+k, j+l)", "a(min(max(i+k, 1), n), max(1, min(j+l, m)))",
                        "a(modulo(i+k-1, n) + 1, mod(j+l-1+m+m, m) + 1)" if self.may_wrap else "a(i, j+l)")
        across = self.pick("-1, 2", "max(-2, 1-i), min(2, n-i)")
        return self.pick(
            self.grid(f"s = 0\ndo l = -1, 1\ndo k = {across}\ns = s + {tap} * (k+l)\nend do\nend do\n"
                      "c(i, j) = mod(s + k, 997)"),
            "do l = 0, 1\ndo k = -1, 1\nc(1:n, 1:m) = mod(2 * c(1:n, 1:m) + small(k+l) * "
            f"{self.pick('a', 'a', 'c')}(1+k:n+k, 1+l:m+l), 997)\nend do\nend do")

    def reuse(self) -> str:
        """Producers and consumers that overlap in part, in other orders, and through sliding windows."""
        def part() -> str:
            return self.pick("1, n*n", "1, n*n/2", "n*n/2+1, n*n", f"{self.small(1, 40)}, n*n", "n*n, 1, -1")

        def link(target: str, source: str) -> str:
            term = self.pick(f"{source}(i)", f"{source}(i+{self.small(0, 40)})", f"{source}(n*n+1-i)")
            value = self.mixed([term, self.pick("i", "step", term)])
            return f"do i = {part()}\n{target}(i) = {value}\nend do"

        hop = self.pick("1", "8", "32", "n", "3")
        divisor = "max(n, 1)" if hop == "n" else hop
        total = self.pick("sum(iand(w(1:n*n/2), 7) * v(k+1:k+n*n/2))", "maxval(v(k+2:k+n*n/2))")
        between = self.pick("", "", "total = ieor(total, w(2))", "w(3) = total / 9999999")
        return self.pick(
            "\n".join([link("w", "v"), link("w", "v"), between, link("v", "w"), link("w", "w")]),
            "\n".join([link("unseen", "v"), link("unseen", "w"), link("w", "unseen")]),
            f"do j = 0, n*n/2/{divisor} / {self.pick('1', '9')}\nk = j * {hop}\n"
            f"total = ieor(total, {total} + j)\nend do",
            f"{self.update()}\n{self.grid('total = ieor(total, a(j, i) + i * b(i, m+1-j))')}")

    def boundary(self) -> str:
        test = self.pick("i == 1 .or. i == n .or. j == 1 .or. j == m", "i < 3 .or. j > m - 1", "i >= n")
        inside = self.stencil(("a", "b"))
        return self.grid(f"if ({test}) then\nc(i, j) = i + j\nelse\nc(i, j) = {inside}\nend if")

    def edges(self) -> str:
        """Boundary conditions around a sweep: whole edges, and single elements that the host sets."""
        grid, other = self.pick(*GRIDS), self.pick(*GRIDS)

        def condition() -> str:
            end = self.pick("0", "1", "n", "n+1", "n/2")
            return self.pick(
                f"{grid}({end}, {self.pick(':', '1:m', '0:m:2')}) = step",
                f"{grid}(0, :) = {grid}(n, :)\n{grid}(n+1, :) = {other}(1, :)",
                f"{grid}({end}, 1:m) = iand({grid}({end}, 2:m+1) + {other}(2, 1:m) + v(1:m), 511)",
                f"total = ieor(total, sum({grid}({end}, 1:m)))", f"{grid}(:, 0) = {grid}(:, m)",
                f"{grid}({end}, iand(total, 3)) = iand({other}(1, m) + {grid}(2, 1), 511)",
                f"if ({grid}(1, 1) > 99) {grid}({end}, m) = step", f"w({end}) = v(n*n)\nv(n*n+1) = w(1)",
                "v(iand(total, 31)) = iand(v(n) + step, 511)", "total = ieor(total, w(n*n/2))")

        line = "w(1:n*n) = iand(v(0:n*n-1) + v(2:n*n+1), 511)\nv(1:n*n) = w(1:n*n)"
        upwind = self.mixed([f"{grid}({self.pick('0:n-1', '1:n', '-2:n-3')}, {self.pick('0:m-1', '1:m')})"
                             for _ in range(3)])
        sweep = self.pick(self.grid(f"{grid}(i, j) = {self.stencil((other,), 0)}"), self.relax(), line,
                          f"{grid}(1:n, 1:m) = {upwind}\nv(1:n*n) = iand(v(1:n*n) + v(-1:n*n-2), 511)")
        return "\n".join([condition(), sweep, *(condition() for _ in range(self.small(0, 2)))])

    def line(self) -> str:
        def taps(array: str) -> str:
            return self.mixed([f"{array}(i+{self.small(0, 40)})" for _ in range(self.small(1, 5))])

        fields = self.mixed([f"r({self.small(1, 3)}, {self.near('i')})" for _ in range(3)] + ["v(i)"])
        whole = {"i": ("2", "n*m+1")}
        return self.pick(
            self.nest(f"w(i) = {taps('v')}", **whole) + "\n" + self.pick("", "v(2:n*m+1) = w(2:n*m+1)"),
            self.nest(f"v(i) = {taps('v')}", **whole),
            self.grid(f"k = i + {self.pick('n', '(n+1)', '2')} * (j-1)\n{self.pick('w', 'w', 'v')}(k+n) = "
                      + self.mixed([f"v(k+{self.pick('0', 'n-1', 'n+1', 'n', '2*n')})" for _ in range(4)])),
            self.nest(f"w(i) = {fields}", **whole),
            self.nest(f"w(i) = small(iand({taps('v')}, 31)) + merge(small(-iand(i, 3)), 0, v(i) > 9)",
                      **whole),
            self.nest(f"do k = 1, {self.small(2, 3)}\nr(k, i) = iand(r(k, i) + w(i) * k, 511)\nend do",
                      **whole),
            self.nest(f"s = 0\ndo k = 0, {self.small(2, 20)}\ns = s + v(i+k) * a(k/9, 1)\nend do\n"
                      "w(i) = mod(s, 997)", **whole),
            self.nest(f"pair = r(1:2, i) - w(i)\nw(i) = iand(sum(pair * pair) + {taps('v')}, 511)", **whole),
            self.nest(f"w(i) = iand(v(i) + {self.pick('w(i-1)', 's', 'i')}, 511)\n"
                      f"r(1, i) = {self.pick('w(i-1)', 'w(i+1)', 'v(i)')}\n"
                      f"{self.pick('v(i-1) = r(1, i)', 's = r(2, i)', '')}", **whole),
            self.nest("w(2*i) = v(i)\nw(2*i+1) = iand(v(2*i) + v(2*i+1), 511)", i=("1", "n*m/2")))

    def cube(self) -> str:
        terms = [f"{self.pick('x', 'x', 'y')}({self.near('i')}, {self.near('j')}, {self.near('k')})"
                 for _ in range(self.small(1, 4))]
        target = self.pick("x", "y", "y")
        nest = self.nest(f"{target}(i, j, k) = {self.mixed(terms)}", i=("1", "n"), j=("1", "9"), k=("1", "m"))
        return self.pick(nest, "x = iand(x + y, 511)", "y = ieor(x, 5)\ntotal = sum(y)")

    def call(self) -> str:
        one, other = self.random.sample(GRIDS, 2)
        return self.pick(f"call smooth({one}, {other}(1:n, 1:m))",
                         f"call flip({one}(1:n, 1:m), {other}(1:m, 1:n))",
                         f"call scale({one}(1, {self.small(1, 2)}), n)", f"call scale({one}, size({one}))",
                         f"call add(a, a, n + {2 * HALO}, {self.small(1, 3)})",
                         f"{one} = blend({one}, {other})", f"{one}(2, 1) = {other}(n, m)")

    def pointwise(self) -> str:
        """The functions' values are rounded to whole numbers that they are very near."""
        value = self.pick("nint(exp(log(1.0 + abs(v(i)))))", "nint(99 * (sin(1.0*i)**2 + cos(1.0*i)**2))",
                          "nint((1.0 + abs(v(i)))**(0.0 * i + 1))", "small(iand(v(i), 31))",
                          "small(mod(i, 40)) - small(iand(w(i), 7))")
        body = self.pick(f"w(i) = mod({value}, 997)",
                         f"s = {value}\npair = r(1:2, i) + s\nw(i) = mod(maxval(pair), 997)")
        return self.nest(body, i=("1", "n*n"))

    def statement(self) -> str:
        return self.pick(self.update, self.update, self.chain, self.chain, self.relax, self.product,
                         self.product, self.sweep, self.boundary, self.line, self.line, self.cube, self.call,
                         self.triangle, self.by_hand, self.window, self.reuse, self.reuse, self.edges)

    def statements(self) -> str:
        return "\n".join(self.statement() for _ in range(self.small(1, 3)))

    def program(self) -> str:
        m = self.pick(str(self.n), str(self.n), str(self.n // 2), "1", str(self.small(0, self.n)))
        side, line = f"{1 - HALO}:n+{HALO}", "-2:n*n+4*n+50"
        arrays = [f"{name}({side}, {side})" for name in GRIDS + SCRATCH]
        arrays += [f"v({line})", f"w({line})", f"unseen({line})", f"r(3, {line})"]
        arrays += [f"{name}(0:n+1, 0:10, 0:n+1)" for name in "xy"]
        listed = ", ".join(arrays)
        declarations = self.pick(
            f"integer, parameter :: n = {self.n}, m = {m}\ninteger :: {listed}",
            f"integer :: n, m\ncharacter(9) :: sizes = '{self.n} {m}'\n"
            "integer, allocatable, dimension(:, :) :: a, b, c, f, g, r\n"
            "integer, allocatable :: v(:), w(:), unseen(:), x(:, :, :), y(:, :, :)\n"
            f"read (sizes, *) n, m\nallocate({listed})")
        return f"""implicit none
integer :: large(70000), work(131) = 0, i, j, k, l, s = 0, pair(2), step = 0, total = 0
integer :: small(-3:40) = (/ (k*k / 4, k = -3, 40) /)
{declarations}
forall (i = {side}, j = {side}) a(i, j) = iand(i*11 + j*j, 255)
b = transpose(a) / 3
c = ieor(a, b)
forall (i = {line}) v(i) = iand(i*i / 7, 255)
w = 1
unseen = 2
r = spread(v, 1, 3)
forall (i = 0:n+1, j = 0:10, k = 0:n+1) x(i, j, k) = iand(i*j + 5*k, 127)
y = 2
large(n) = m
total = large(n)
{self.statements()}
{self.pointwise()}
do step = 1, {self.random.choice([1, 2, 3, 7])}
{self.statements()}
{self.pick("", "", "if (iand(total, 3) == 1) exit", "if (step == 2) cycle", "if (a(1, 1) > 400) exit")}
{self.pick("", self.statement)}
end do
print *, total, hash(a, size(a)), hash(b, size(b)), hash(c, size(c)), hash(v, size(v))
print *, hash(w, size(w)), hash(r, size(r)), hash(x, size(x)), hash(y, size(y))
contains
integer function hash(values, count)
integer :: count, values(count), e
hash = 0
do e = 1, count
hash = mod(hash * 31 + values(e), 1000003)
end do
end function
{PROCEDURES}end
"""
