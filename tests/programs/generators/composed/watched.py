"""Time loops that test for convergence, print, or keep a reduction of each step."""

from generators.composed.families import Stencils


class Watched(Stencils):
    """Every sum is of small whole numbers, and so is exact."""

    plain_share = 0.8
    odd_share = 0.4

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes["steps"] = self.random.choice([3, 11, 14, 21, 30, 45])
        self.sizes["longest"] = max(*self.extents, 2 * self.sizes["steps"])
        self.scalars("real", clock=0, level=0)

    def reduction(self) -> str:
        term = self.pick(self.element(self.pick(*self.grids), 1),
                         f"abs({self.element('a')} - {self.element('a', 1)})")
        whole = f"int({term}) / 16"
        start, update = self.random.choice([
            ("worst = 0", f"worst = max(worst, int({term}))"), ("worst = 0", f"worst = worst + {whole}"),
            ("", f"worst = ieor(worst, {whole} + i)"), ("level = 0", f"level = level + aint({term} / 16.0)"),
            ("level = 9999", f"if ({term} < level) level = {term}"),
            ("level = 0", f"level = level - {whole}"),
            ("worst = 0", f"if ({term} > 2000) worst = worst + 1")])
        store = f"\n{self.element('b')} = {self.value(['a'], 1)}" * ("b(" not in term and self.chance(0.4))
        text = f"{start}\n{self.nest(update + store, self.some_bounds())}"
        return self.pick(*[text] * 5, f"if (mod(t, 3) == 1) then\n{text}\nend if", self.residual)

    def test(self) -> str:
        odds = self.random.choice([3, 7, 13, 29])
        return self.pick(f"mod(worst + int(level) + t, {odds}) == 0", f"mod(t, {odds}) == 0",
                         f"mod(int({self.point()}) + t, {odds}) == 1", f"v(t) == {self.small(0, 22)}",
                         f"t > steps - 3 .and. 1000 / (1 + abs(worst)) < {odds}", f"clock > {odds}")

    def event(self) -> str:
        shown = f"print *, t, worst, int(level), int({self.point()})"
        action = self.pick(shown, shown, "exit", "exit", f"{shown}\nexit",
                           f"print *, sum(int({self.section('a')}))",
                           f"print *, worst\n{self.point()} = 7\ncycle")
        return self.pick(*[f"if ({self.test()}) then\n{action}\nend if"] * 5, shown,
                         "trace(t) = mod(worst + int(level), 4096)")

    def construct(self) -> str:
        body = [self.relaxation("a"), *(self.reduction() for _ in range(self.small(0, 2))),
                *(self.event() for _ in range(self.small(1, 3)))]
        body += [each() for each in (self.statement, self.record) if self.chance(0.4)]
        body += [f"{self.point()} = clock"] * self.chance(0.2)
        self.random.shuffle(body)
        head = self.pick("do t = 1, steps", "do t = steps, 1, -1", "t = 0\ndo while (t < steps)\nt = t + 1",
                         "t = 0\ndo\nif (t == steps) exit\nt = t + 1")
        return "\n".join(["clock = 0", head, "gain = mod(t, 5)", "clock = clock + 0.75", *body, "end do"])
