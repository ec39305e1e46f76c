"""Loops in styles that hide what they are: jumps, pivots, recurrences, and distances that the run knows."""

from generators.composed.bodies import Bodies, Variable

BYTES = range(256)
REACH = 9  # of a vector, beyond either end of the loops
PROCEDURES = """subroutine mix(p, q, by)
  integer :: p(2), q(2), by
  if (by == 3) return
  q(1) = iand(q(1) + p(2) + by, 255)
  p(1) = ieor(p(1), q(2))
  return
end subroutine
subroutine bump(p, length)
  integer :: length, p(length), at
  if (length < 2) return
  do at = 1, length
    p(at) = iand(p(at) + at, 255)
  end do
  return
end subroutine
"""


class Styles(Bodies):
    """Integers are from 0 to 255, and reals stay below a few thousand."""

    procedures = PROCEDURES
    lengths = (1, 2)
    plain_share = 0.3

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.labels = 0
        self.sizes = {"n": self.extent(40, 130, 301), "side": max(self.extent(9, 17, 24), 1)}
        line, grid = ((-REACH, f"n+{REACH}"),), ((0, "side+1"),) * 2
        self.arrays("ab", "integer", line, BYTES)
        self.arrays("xy", "real", line, [each / 7 for each in range(1, 99)])
        self.arrays("gh", "integer", grid, BYTES)
        self.scalars("integer", s=1, t=2, total=0)
        self.scalars("real", p=0.5, q=1.5)
        self.add(Variable("gap", "integer", (), range(-REACH, REACH + 1), is_index=True))
        self.indices(i=0, j=0, k=0)
        self.add(Variable("byte", "integer(1)", (), [0], is_index=True))

    def label(self) -> int:
        self.labels += 1
        return self.labels

    def jumping(self, counter: str, last: str, body: str) -> str:
        """Its counter goes from 1 to `last`, or back. With its test at the end it may run once, at 1 or 0."""
        top, end = self.label(), self.label()
        first, goes_on, step = self.random.choice([
            ("1", f"{counter} <= {last}", "+ 1"), ("1", f"{counter} < {last}", "+ 2"),
            (last, f"{counter} > 0", "- 1")])
        turn = f"{body}\n{counter} = {counter} {step}"
        return f"{counter} = {first}\n" + self.pick(
            f"{top} continue\n{turn}\nif ({goes_on}) go to {top}",
            f"{top} if (.not. {goes_on}) go to {end}\n{turn}\ngo to {top}\n{end} continue",
            f"{top} if ({goes_on}) then\n{turn}\ngo to {top}\nend if",
            f"if (s > 99) go to {end}\n{top} continue\n{turn}\n{end} if ({goes_on}) go to {top}")

    def loop(self, counter: str, last: str, body: str) -> str:
        if self.chance(0.3):
            return self.jumping(counter, last, body)
        bounds = self.pick(*[f"1, {last}"] * 3, f"{last}, 1, -1", f"2, {last}, 2")
        return f"do {counter} = {bounds}\n{body}\nend do"

    def nest(self, body: str) -> str:
        return self.loop("j", "side", self.loop("i", "side", body))

    def behind(self, array: str) -> str:
        return f"{array}(i{self.pick('-1', '-1', '-2', '-3', '-4', '+1')})"

    def recurrence(self) -> str:
        statements = [
            f"a(i) = iand(3 * {self.behind('a')} + {self.behind('a')} + b(i), 255)",
            f"x(i) = {self.behind('x')} / {self.pick('2', '4.0', '3')} - 0.3 * {self.behind('x')} + y(i)",
            "s = iand(5 * s + b(i), 255)\nb(i) = ieor(s, t)",
            "if (b(i) > s) s = iand(s + t, 255)\nt = ieor(s, b(i))",
            "p = 0.5 * p + q / 8 + x(i)\nq = 0.25 * p\ny(i) = q / 2 - p / 16", "q = p\np = 0.5 * q + x(i)",
            "k = s\ns = t\nt = iand(k + a(i), 255)\ntotal = ieor(total, k)"]
        return self.loop("i", "n", "\n".join(self.random.sample(statements, self.small(1, 2))))

    def distance(self) -> str:
        store = f"a(i) = iand({self.pick('a(i + gap)', 'a(i - gap)', 'a(i + gap) + a(i)', 'b(i)')} + i, 255)"
        return self.loop("i", self.pick("n", "n", "min(n, 5)"), store + self.pick("", "\nb(i) = a(i + gap)"))

    def butterflies(self) -> str:
        """Their groups may overlap, or be empty."""
        span = self.pick("2 * k", "2 * k", "2 * k + 1", "k + 1")
        other = self.pick("k", "k", "k", "k / 2", "1")
        outer, first = self.random.choice([(f"1, n - 2 * k, {span}", "j"),
                                           ("0, n / (2 * k + 1) - 1", f"1 + j * ({span})")])
        low, high = f"({first} + i)", f"({first} + i + {other})"
        body = self.pick(f"t = iand(a{high} * b(i), 255)\na{high} = ieor(a{low}, t)\n"
                         f"a{low} = iand(a{low} + t, 255)",
                         f"b{low} = a(j + i)\nb{high} = ieor(a{low}, 1)")
        inner = self.pick("0, k - 1", "0, k - 1", "k - 1, 0, -1")
        return f"do k = 1, min(n / 4, 7), 2\ndo j = {outer}\ndo i = {inner}\n{body}\nend do\nend do\nend do"

    def pivot(self) -> str:
        update = self.pick("g(i, j) = min(g(i, j), iand(g(i, k) + g(k, j), 255))",
                           "g(i, j) = ieor(g(i, j), g(k, j) / 2)", "g(i, j) = iand(g(i, k) + h(i, j), 255)",
                           "g(i+1, j) = iand(g(k, k) + g(i+1, j) + 1, 255)")
        scaling = "a(i) = iand(a(i) + a(min(k, n)) + 1, 255)"
        inside = self.pick(self.nest(update), self.loop("i", "n", scaling))
        return f"do k = {self.pick('0, side + 1, 4', '1, min(side, 3)', 'side, side')}\n{inside}\nend do"

    def last_value(self) -> str:
        value = self.pick("g(i, j) + h(i, j)", "g(i-1, j) + g(i, j-1) + g(i+1, j)", "g(i, j-1) + j",
                          "h(j, i)")
        digest = self.pick("", "\ntotal = ieor(total, g(i, j))")
        return self.nest(f"t = iand({value}, 255)\ng(i, j) = t{digest}")

    def extreme(self) -> str:
        wide = "(dble(x(i)) + 0.1d0)"
        return self.loop("i", "n", self.pick(f"p = real(max({wide}, dble(p)))",
                                             f"if ({wide} < q) q = real{wide}",
                                             f"if (a(i) > 9) p = real(min(dble(p), {wide}))"))

    def scalar_step(self) -> str:
        target, one, other = (self.pick("s", "t", "t") for _ in range(3))
        step = f"{target} = iand({one} {self.pick('/ 2 + 1', '* 3 + j', '+ h(1, j)', f'+ {other} + 1')}, 255)"
        return self.pick(*[step] * 3, f"if ({self.pick('j > 3', f'{other} > 99')}) {step}")

    def rescaling(self) -> str:
        """Scalars are reduced from a column, changed, and then used along it, as when it is normalised."""
        top = self.pick(*["side"] * 3, "j", "min(side, h(0, j))")
        parts = [self.pick("s = j", "s = h(2, j)"), self.pick("t = 0", "t = j")]
        for _ in range(self.small(1, 2)):
            if self.chance(0.6):
                parts += [f"do i = 1, {top}\nt = {self.pick('t + g(i, j)', 'max(t, g(i, j))')}\nend do"]
            parts += [self.scalar_step() for _ in range(self.small(1, 3))]
            term = self.pick("t", "t", "s", "s * t")
            parts += [f"do i = 1, {top}\ng(i, j) = iand(g(i, j) + {term}, 255)\nend do"]
        ending = self.pick("s = 1\nt = 2", "s = 1\nt = 2", "t = iand(t, 255)")
        return "\n".join(["do j = 1, side", *parts, "end do", ending])

    def wide_span(self) -> str:
        counter, bounds = self.random.choice([("byte", "-100, 100"), ("byte", "120, -120, -7"),
                                              ("k", "-2000000000, 2000000000, 100000000 + a(i)")])
        inner = f"do {counter} = {bounds}\ns = iand(3 * s + 1, 255)\nend do"
        return f"do i = 1, n\ns = a(i)\n{inner}\nb(i) = s\nend do"

    def best_place(self) -> str:
        value = self.pick("a({0})", "a({0}) + ({0} - 1) * (20 - i)", "a({0}) - b({0})")
        return f"k = 1\ndo i = 2, n\nif ({value.format('i')} > {value.format('k')}) k = i\nend do"

    def calls(self) -> str:
        parts = self.pick("g(0:1, j), g(0:1, j+1)", "g(0:1, j), h(1:2, j)", "g(1:2, j), g(0:1, j-1)")
        call = self.pick(f"call mix({parts}, j)", "call bump(g(1:, j), j)")
        return f"do j = 1, side\n{call}\nend do"

    def construct(self) -> str:
        forms = [*[self.recurrence] * 4, *[self.rescaling] * 4, self.distance, self.extreme, self.calls,
                 self.wide_span, self.best_place,
                 *[self.butterflies, self.pivot, self.last_value] * 2]
        return self.random.choice(forms)()
