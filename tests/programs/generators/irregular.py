"""Programs with filters, scans, indexed updates, searches and ragged nests."""

from generators.dice import Dice

VECTORS = ("a", "b", "c")


class Irregular(Dice):
    """Integers stay below 1000 in size, but for sums. Reals are whole quarters, so their sums are exact."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.n = self.random.choice([203, 1000, 2600])
        self.rows = self.random.choice([9, 150, 700])

    def machine(self) -> list[str]:
        return [*super().machine(), self.pick("", "--set srf.indexed=true"),
                self.pick("", "", "--set memory.scatter_add=true")]

    def bounds(self) -> str:
        return self.pick(*["1, n"] * 3, "2, n - 1", "1, late", "n, 1, -1", "3, n, 2")

    def value(self, at: str = "i") -> str:
        first, second = (f"{self.pick(*VECTORS)}({at})" for _ in range(2))
        return self.pick(first, first, f"mod({first} + {at}, 97)", f"max({first}, {second})",
                         f"iand({at}, 7)",
                         f"h({self.place(at)})", f"b(1 + ishft({at}, -{self.small(2, 5)}))")

    def plain_value(self, at: str = "i") -> str:
        """It does not read the table."""
        return self.pick(f"a({at})", f"b({at}) - 40", f"iand({at}, 7)", "3", f"mod(c({at}) + {at}, 97)")

    def place(self, at: str = "i") -> str:
        key = self.pick(f"abs(a({at}))", f"abs(c({at})) * 37 + {at}", f"{at} / 5", f"iand(b({at}), 3)")
        return f"1 + mod({key}, size(h))"

    def test(self, at: str = "i") -> str:
        vector = self.pick(*VECTORS)
        return self.pick(f"{vector}({at}) > {self.small(-5, 110)}",
                         f"btest({vector}({at}), {self.small(0, 3)})",
                         f"mod({at}, {self.small(2, 40)}) == 1", f"x({at}) < 1 .and. {vector}({at}) /= 3")

    def maybe(self, statement: str, at: str = "i") -> str:
        return self.pick("", "", lambda: f"if ({self.test(at)}) ") + statement

    def loop(self, before: str, *body: str) -> str:
        return "\n".join([before, f"do i = {self.bounds()}", *body, "end do"])

    def filter(self) -> str:
        keep = self.pick(lambda: f"k = k + 1; o(k) = {self.value()}",
                         lambda: f"o(k + 1) = {self.value()}; k = k + 1",
                         "k = k + 1; o(k) = i; z(k) = x(i)", "k = k + 2; o(k) = k", "k = k + 1; b(i) = c(k)",
                         lambda: f"o({self.place()}) = i")
        other = self.pick("", "", "else; m = m - 1; o(m) = -i", "else; s = s + 1", "else; c(i) = mod(k, 100)")
        return self.pick(*[lambda: self.loop("k = 0; m = size(o)", f"if ({self.test()}) then", keep, other,
                                             "end if")] * 4,
                         lambda: self.loop(f"k = {self.small(0, 2)}",
                                           f"if ({self.test()}) then; k = k + 1; a(k) = a(i); end if"),
                         "k = count(a > 30); o(:k) = pack(b, a > 30)", "c = unpack(a, btest(b, 1), c)",
                         "z(:size(x)) = pack(x, x > 0, y)")

    def scan(self) -> str:
        step = self.pick(lambda: f"s = s + {self.value()}", lambda: f"s = max(s, {self.value()})",
                         lambda: f"s = ieor(s, {self.value()})", lambda: f"s = {self.value()}",
                         "s = min(s, c(i) - i)",
                         "s = s - a(i) + 2", "s = iand(s, ior(a(i), -16))", "s = s * (1 - 2 * iand(a(i), 1))",
                         "t = t + x(i)", "t = max(t, x(i) + i / 64)", "if (x(i) < t) t = x(i)")
        body = [step if step.startswith("if") else self.maybe(step), self.maybe("o(i) = s; z(i) = t")]
        body.append(self.pick("", "", lambda: f"if ({self.test()}) s = {self.pick('0', 'a(i)')}",
                              lambda: f"if ({self.test()}) t = 1"))
        self.random.shuffle(body)
        return self.pick(*[lambda: self.loop(f"s = {self.small(-3, 3)}; t = 0.5", *body)] * 3,
                         lambda: "o(1) = 2\ndo i = 2, n\no(i) = "
                                 f"{self.pick('o(i-1) + ', 'max(o(i-1), 0) * 0 + ', 'o(i-1) - ')}"
                                 f"{self.value()}\nend do",
                         "z(n) = 0\ndo i = n - 1, 1, -1\nz(i) = max(z(i+1), x(i))\nend do")

    def extreme(self) -> str:
        vector, order = self.pick(*VECTORS, "x"), self.pick("<", "<=", ">", ">=")
        top = "t" if vector == "x" else "s"
        return self.pick(self.loop(f"k = 1; {top} = {vector}(1)", f"if ({vector}(i) {order} {top}) then",
                                   f"{top} = {vector}(i); k = i", "end if"),
                         self.loop("k = 2", f"if ({vector}(i) {order} {vector}(k)) k = i"),
                         f"k = {self.pick('maxloc', 'minloc')}({vector}, 1, b > 9)")

    def update(self) -> str:
        value = self.plain_value()
        change = self.pick(*[f"h(j) = h(j) + ({value})"] * 3, f"h(j) = max(h(j), {value})",
                           "g(j) = g(j) + x(i)",
                           "if (x(i) > g(j)) g(j) = x(i)", f"h(j) = mod(3 * h(j) + ({value}), 101)",
                           "o(i) = h(j); h(j) = h(j) + 1", "s = s + h(j); h(j) = iand(i, 63)",
                           "h(j) = h(j) + 1; g(j) = g(j) - y(i)", "if (h(j) == 0) s = s + 1; h(j) = 1")
        second = f"m = 1 + mod(j * 7, size(h)); h(m) = h(m) - ({self.plain_value()})"
        twice = [f"h(j) = h(j) + ({value})", self.maybe(second), "b(i) = mod(b(i) + 5, 90)"]
        self.random.shuffle(twice)
        change = self.pick(change, change, "m = 1\n" + "\n".join(twice))
        guarded = self.pick("{}", "{}", lambda: f"if ({self.test()}) then\n{{}}\nend if").format(change)
        place = self.place()
        if guarded != change and self.small(0, 1):
            place, guarded = "a(i)", f"if (j >= 1 .and. j <= size(h)) then\n{change}\nend if"
        return self.loop("s = 0", f"j = {place}", guarded) + "\nh = mod(h, 997); g = min(g, 99.0)"

    def search(self) -> str:
        found = self.pick(f"i == {self.small(1, self.n + 50)}", f"a(i) + i > {self.small(0, self.n + 200)}",
                          f"s > {self.small(0, 20 * self.n)}",
                          f"h(1 + i / 3) + i > {self.small(0, 2 * self.n)}")
        if found.startswith("h"):  # the exit comes before the end of the table
            found = f"1 + (i + 3) / 3 >= size(h) .or. {found}".replace("h(1 + i / 3)",
                                                                       "h(min(1 + i / 3, size(h)))")
        leave = self.pick("exit", "then; k = i; exit; end if", "then; print *, i, s; exit; end if")
        work = self.pick("", "s = s + abs(b(i))", "o(i) = a(i) + 1", "h(1 + iand(i, 3)) = iand(i, 63)",
                         "if (a(i) > 50) then; m = m + 1; o(m) = i; end if", "m = b(i)")
        body = [f"if ({found}) {leave}".replace("then; ", "then\n"), work]
        self.random.shuffle(body)
        mark = self.small(1, self.n)
        return self.pick(*[self.loop("s = 0; m = 0; k = -1", *body) + "\nprint *, i"] * 3,
                         f"c({mark}) = 999; k = 1\ndo while (c(k) /= 999)\nk = k + 1\nend do\nc(k) = 0",
                         f"c({mark}) = 999; k = n + 1\ndo\nk = k - 1\nif (c(k) == 999) exit\n"
                         f"s = s + 1\nend do\nc(k) = 0")

    def inner_loop(self, bounds: str, entry: str) -> list[str]:
        start, work, finish = self.random.choice([
            ("t = 0", f"t = t + w({entry}) * x(e({entry}))", "q(i) = t"),
            ("q(i) = 0", f"q(i) = q(i) + w({entry})", ""),
            ("s = p(i)", f"s = max(s, e({entry}) - i)", "p(i) = mod(s, 500)"),
            ("s = -1; k = 0", f"if (e({entry}) > s) then; s = e({entry}); k = j; end if",
             "p(i) = mod(k, 500)"),
            ("", f"w({entry}) = 0.25 * mod(p(i) + j, 9)", ""),
            ("", f"if (e({entry}) > 40) m = m + 1", "p(i) = mod(m, 500)"),
            ("", f"g(1 + mod(e({entry}), size(g))) = g(1 + mod(e({entry}), size(g))) + w({entry})", ""),
            ("", "m = m + 1; o(m) = i + j", ""),
            ("s = 0", f"if (w({entry}) < 0) cycle\ns = s + 1; o({entry}) = s", "")])
        return [start, f"do j = {bounds}", work, "end do", finish]

    def ragged(self) -> str:
        bounds, entry = self.random.choice([*[("first(i), first(i+1) - 1", "j")] * 3,
                                            ("1, lengths(i)", "first(i) + j - 1"),
                                            ("first(i) + 1, first(i+1) - 1", "j"),
                                            ("first(i), finals(i)", "j")])
        rows = self.pick("1, rows", "1, rows", "2, rows - 1")
        inner = [self.inner_loop(bounds, entry) for _ in range(self.random.choice([1, 1, 2]))]
        between = self.pick("", f"end do\ndo i = {rows}")
        nest = "\n".join([f"m = 0\ndo i = {rows}", *inner[0], *([between, *inner[1]] if inner[1:] else []),
                          "end do"])
        return self.pick(nest, f"do again = 1, 2\n{nest}\nend do") + "\ng = min(max(g, -99.0), 99.0); j = 0"

    def work(self) -> str:
        return self.pick(self.filter, self.scan, self.extreme, self.update, self.search, self.ragged,
                         self.ragged)

    def step(self) -> str:
        return f"{self.work()}\nprint *, k, m, s, t; s = 0; t = 0"

    def program(self) -> str:
        table = self.random.choice([7, 64, 256, 300, 2048, 5000])
        tables = self.pick(f"integer :: h({table})\nreal :: g({table})",
                           "integer, allocatable :: h(:)\nreal, allocatable :: g(:)")
        allocate = f"allocate (h({table} + late - n), g({table} + late - n))" * ("allocatable" in tables)
        length = self.pick("mod(i * i, 11)", "merge(300, mod(i, 3), mod(i, 60) == 7)",
                           "merge(0, 40, mod(i, 20) > 3)")
        steps = "\n".join(self.step() for _ in range(self.small(2, 4)))
        return f"""program irregular
implicit none
integer, parameter :: n = {self.n}, rows = {self.rows}, most = 12000
integer :: a(n + 2), b(n + 2), c(n + 2), o(2 * most), e(most)
integer :: first(rows + 1), finals(rows), lengths(rows), p(rows)
real :: x(n + 2), y(n + 2), z(2 * most), w(most), q(rows), t
{tables}
integer :: i, j, k, m, s, late, again
character(8) :: text
write (text, '(i8)') n
read (text, *) late
{allocate}
do i = 1, n + 2
a(i) = mod(i * {self.small(3, 40)}, 101); b(i) = mod(i * i, {self.small(5, 90)}); c(i) = mod(i / 3, 50) - 5
x(i) = 0.25 * mod(i * 7, 23) - 2; y(i) = 0.5 * mod(i, 3)
end do
first(1) = {self.small(1, 3)}
do i = 1, rows
lengths(i) = {length}
first(i+1) = first(i) + lengths(i)
finals(i) = first(i+1) - 1 - mod(i, 3); p(i) = mod(i, 17)
end do
do i = 1, most
e(i) = 1 + mod(i * 31, n); w(i) = mod(i, 5) - 1
end do
o = 0; z = 0; h = 0; g = 0; q = 0; k = 0; m = 0; s = 0; t = 0
{steps}
call show(a); call show(b); call show(c); call show(o); call show(h); call show(p)
call show(nint(4 * z)); call show(nint(4 * g)); call show(nint(16 * q)); call show(nint(4 * w))
contains
subroutine show(v)
integer, intent(in) :: v(:)
print *, sum(ieor(iand(v, 4095), iand(7 * (/ (i, i = 1, size(v)) /), 255)))
end subroutine
end program
"""
