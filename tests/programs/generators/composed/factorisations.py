"""Loops over pivots that are long enough to run in blocks. All arithmetic is on bytes."""

from generators.composed.bodies import Bodies, Variable


class Factorisations(Bodies):
    """Ranges and subscripts stray from the textbook's, so the parts of a block cannot always separate."""

    plain_share = 0.8
    lengths = (1,)
    odd_share = 0.15

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes = {"n": self.extent(64, 65, 67, 72, 79)}
        self.arrays("ab", "integer", ((-1, "n+2"),) * 2, range(256))
        self.arrays("vw", "integer", ((-1, "n+2"),), range(256))
        for name in "ijkfg":
            self.add(Variable(name, "integer", (), [1], is_shown=self.chance(0.3 if name == "k" else 0.03),
                              is_index=name in "ijk"))
        self.is_transposed = self.chance(0.5)
        self.rises = True

    def at(self, row: str, column: str, name: str = "a") -> str:
        return f"{name}({column}, {row})" if self.is_transposed else f"{name}({row}, {column})"

    def near(self, counter: str) -> str:
        return self.pick(*[counter] * 24, f"{counter}+1", f"{counter}-1")

    def span(self, is_ahead: bool) -> tuple[str, str]:
        """The pivots that are still to come, or those that are done."""
        if self.chance(0.06):
            bands = [("k+1", "min(n, k+20)"), ("max(1, k-9)", "k")]
            return self.random.choice([("1", "n"), ("2", "n/2"), *bands])
        gap = self.random.choice([1, 1, 1, 1, 1, 0, 2])
        return (f"k+{gap}", "n") if is_ahead == self.rises else ("1", f"k-{gap}")

    def loop(self, counter: str, span: tuple[str, str], *body: str) -> str:
        first, last = span
        bounds = f"{first}, {last}" if self.chance(0.9 if self.rises else 0.4) else f"{last}, {first}, -1"
        return "\n".join([f"do {counter} = {bounds}", *filter(None, body), "end do"])

    def update(self, target: str, term: str) -> str:
        guard = f"if ({term} > 999) " if self.chance(0.08) else ""
        return f"{guard}{target} = iand({target} - {term}, 255)"

    def line(self, target: str, term: str) -> str:
        """A loop or a section, for which `{}` stands."""
        span = self.span(True)
        if self.chance(0.3):
            own = target.format(":".join(span))
            return f"{own} = iand({own} - {term.format(':'.join(span))}, 255)"
        return self.loop("i", span, self.update(target.format("i"), term.format(self.near("i"))))

    def right_looking(self) -> list[str]:
        pivot, other = self.at("k", "k"), self.pick("a", "a", "b")
        scale = self.line(self.at("{}", "k"), self.pick(pivot, "f", f"3 * {pivot}"))
        factor = self.at(self.near("k"), self.near("j"), other)
        is_held = self.chance(0.5)
        term = f"{'g' if is_held else factor} * {self.at('{}', self.near('k'))}"
        rows = self.line(self.at("{}", "j", other), term)
        if self.chance(0.2):
            term = f"{self.at('i', 'k')} * {self.at('j', 'k')}"
            rows = self.loop("i", ("j", "n"), self.update(self.at("i", "j"), term))
        side = self.pick("", "", self.update("v(j)", f"{factor} * v(k)"))
        return [f"f = {pivot}", self.pick(scale, scale, ""),
                self.loop("j", self.span(True), f"g = {factor}" * is_held, rows, side)]

    def dot(self, target: str, term: str) -> list[str]:
        if self.chance(0.4):
            return [self.loop("j", self.span(False), self.update(target, term)),
                    self.update(target, self.at("k", "k"))]
        return [f"f = {target}", self.loop("j", self.span(False), self.update("f", term)),
                f"{target} = iand(f + {self.at('k', 'k')}, 255)"]

    def left_looking(self) -> list[str]:
        ours, mirrored = self.at("k", "j"), self.at("j", "k")
        diagonal = self.dot(self.pick(self.at("k", "k"), "w(k)"), f"{ours} * {mirrored}")
        column = self.dot(self.at("i", "k"), f"{self.at('i', self.near('j'))} * {self.pick(ours, mirrored)}")
        row = self.dot(self.at(self.near("k"), "i"), f"{self.at('k', 'j')} * {self.at('j', 'i')}")
        return [*diagonal * self.chance(0.6), self.loop("i", self.span(True), *column),
                self.loop("i", self.span(True), *row) * self.chance(0.4)]

    def solve(self) -> list[str]:
        if self.chance(0.5):
            return self.dot("v(k)", f"{self.at('k', 'j')} * v({self.near('j')})")
        return [self.update("v(k)", self.at("k", "k")),
                self.line("v({})", f"v({self.near('k')}) * {self.at('{}', 'k')}")]

    def both_ways(self) -> list[str]:
        """As in a symmetric product, each term goes to the pivot's sum and to the other's."""
        terms = [self.update(self.at("i", "j", "b"), f"{self.at('k', 'j')} * v(i)"),
                 self.update("g", f"{self.at('k', 'j')} * {self.pick('w(j)', self.at('j', 'i'))}")]
        inner = self.pick("1, i-2", "1, k-1", "1, n")
        return [self.loop("i", ("1", "n"), "g = 0", f"do j = {inner}", *terms, "end do",
                          self.update(self.at("i", "k", "b"), "g"))]

    def all_pairs(self) -> list[str]:
        """Every pivot changes the whole matrix, its own row and column too."""
        own, row, column = self.at("i", "j"), self.at(self.near("k"), "j"), self.at(self.near("i"), "k")
        through = f"{column} + {self.pick(row, row, row, self.at('j', 'k'), self.at('k', 'k'))}"
        step = self.pick(f"if ({through} < {own}) {own} = {through}", f"{own} = min({own}, {through})",
                         *[self.update(own, f"({through})")] * 2,
                         f"if (i /= k) {own} = iand({own} + {column} * {row}, 255)")
        spans = [self.pick(*["1 n"] * 5, "0 n", "k n", "1 n-9").split() for _ in "ij"]
        rows = self.loop("i", (spans[0][0], spans[0][1]), step)
        return [self.loop("j", (spans[1][0], spans[1][1]), self.update("v(j)", row) * self.chance(0.2), rows)]

    def construct(self) -> str:
        self.rises = self.chance(0.7)
        forms = [self.right_looking] * 3 + [self.left_looking] * 3 + [self.solve] * 2 + [self.both_ways]
        body = self.random.choice(forms + [self.all_pairs] * 3)()
        body += self.solve() * self.chance(0.15)
        body += [self.update("w(1)" if self.chance(0.5) else "g", self.at("k", "k"))] * self.chance(0.12)
        body += [f"j = iand({self.at('k', 'k')}, 7)", "w(k) = j * j"] * self.chance(0.1)
        last = self.pick("n", "n", "n-1", "n - mod(w(0), 2)")
        bounds = f"1, {last}" if self.rises else f"{last}, 1, -1"
        return "\n".join([f"do k = {bounds}", *filter(None, body), "end do"])
