"""Independent iterations whose inner loops follow indices through large arrays, or scatter to them."""

import re

from generators.composed.bodies import Bodies, Variable

BYTES = range(256)


class Walks(Bodies):
    """Values are bytes. Each link leads to a lower place or to 0."""

    lengths = (1, 1, 2)
    plain_share = 0.6

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        n, m, words = self.extent(65, 80, 131, 200), self.small(9, 12), self.small(270, 400)
        self.sizes = {"n": n, "m": m, "words": words}
        reach = self.random.choice([40, 90, 300])
        links = [max(place - self.small(1, reach), 0) for place in range(words + 1)]
        self.add(Variable("link", "integer", ((0, "words"),), links, is_listed=True, is_shown=False))
        self.arrays("x", self.pick("integer", "real"), ((0, "words"),), BYTES, is_shown=False)
        self.arrays(["head"], "integer", ((1, "n"),), range(words + 1), is_shown=False)
        self.may_promise = self.chance(0.5)
        for names in ["y", "z"] if self.may_promise else ["yz"]:  # kin might overlap, and break the promise
            self.arrays(names, "integer", ((1, "n"),), BYTES)
        self.arrays("a", "integer", ((1, "m"), (1, "n")), BYTES)
        self.arrays("b", "integer", ((0, "12 * n + 300"),), BYTES)
        self.arrays("w", "integer", ((1, "m"),), BYTES, is_shown=False)
        self.scalars("integer", total=0)
        for name in "cikjlrpst":
            self.add(Variable(name, "integer", (), [1], is_shown=self.chance(0.02),
                              is_index=name in "cikjlrp"))
        self.has_promise = self.has_work = self.is_tied = False
        self.names = 0

    def term(self) -> str:
        return self.pick(*["int(x(p))"] * 4, "int(x(link(p)))", "t", "z(i)", "i", "p",
                         *["w(2)"] * self.has_work)

    def test(self) -> str:
        return f"iand({self.pick('s', self.term)}, {self.pick('1', '3', '7', '15')}) == 0"

    def statement(self, counters: str, exits: list[str]) -> str:
        """Each of the counters lies between 1 and m."""
        row = self.pick(*counters, "1 + mod(s, m)", "1")
        stores = [f"a({row}, i) = s", f"s = iand(s + a({row}, i) + {row}, 255)",
                  f"t = iand({self.term()}, 255)",
                  *[f"w({row}) = s", f"s = ieor(s, w({row}))"] * self.has_work,
                  *[f"b(12 * (n - i) + mod(s + {row}, 12)) = s"] * 3 * self.has_promise]
        plain = self.pick(*[f"s = iand(3 * s + {self.term()}, 255)"] * 6, *stores,
                          self.pick("total = total + iand(s, 3)", "total = max(total, s + i)"),
                          *["total = iand(3 * total + s, 255)", "z(max(i - 1, 1)) = s"] * self.is_tied)
        guarded = f"if ({self.test()}) {plain}"
        if exits and self.chance(0.3):
            leave = self.pick(*exits)
            return self.pick(f"if ({self.test()}) {leave}",
                             f"if ({self.test()}) then\n{plain}\n{leave}\nend if")
        return self.pick(*[plain] * 4, guarded)

    def inner_loop(self, counters: str, exits: list[str], free: str) -> str:
        self.names += 1
        name, counter = f"walk{self.names}", free[0]
        header = self.pick(*[f"{counter} = 1, m"] * 3, f"{counter} = m, 1, -2", f"{counter} = 1, mod(s, m)",
                           f"{counter} = m - mod(i, 3), 1 + mod(s, 4), -1", *["while (p /= 0)"] * 3, "")
        is_counted = header.startswith(counter)
        counters += counter * is_counted
        exits = [*exits[:2], f"exit {name}", f"exit {name}", f"cycle {name}"]
        step = ["if (p == 0) exit"] * (not header) + ["p = link(p)"]
        if is_counted and self.chance(0.5):
            step = ["p = mod(7 * p + int(x(p)) + s, words)"]
        # A loop inside it may move the place anywhere, which must not keep this one from ending.
        inside = self.block(counters, exits, free[1:] * is_counted)
        return "\n".join([f"{name}: do {header}", *step, *inside, f"end do {name}"])

    def block(self, counters: str, exits: list[str], free: str, loops: int = 0) -> list[str]:
        parts = [self.statement(counters, exits) for _ in range(self.small(1 - loops, 2))]
        for _ in range(loops + (bool(free) and self.chance(0.25))):
            loop, other = self.inner_loop(counters, exits, free), self.statement(counters, exits)
            parts.insert(self.small(0, len(parts)), self.pick(
                *[loop] * 5, f"if (.not. ({self.test()})) then\n{loop}\n{other}\nend if",
                f"if ({self.test()}) then\n{other}\nelse\n{loop}\nend if"))
        return parts

    def construct(self) -> str:
        self.has_promise, self.has_work = self.may_promise and self.chance(0.6), self.chance(0.2)
        self.is_tied = not self.has_promise and self.chance(0.15)
        self.names += 1
        name = f"each{self.names}"
        start = ["p = head(i)", "s = y(i)", "t = 0", "k = 1", *["w = s"] * self.has_work]
        body = self.block("", [f"cycle {name}"] * self.chance(0.3), "kj", loops=1)
        end = f"y(i) = iand({self.pick('s', 's + t', 's + k', 's + p', 's + int(x(p))')}, 255)"
        tally = self.pick("b(s) = iand(b(s) + i, 255)", "b(iand(p, 7)) = s",
                          "if (s > 99) then\nr = r + 1\nb(r) = s\nend if")
        body = [*start, *body, end, *[tally] * (not self.has_promise and self.chance(0.3))]
        if self.chance(0.2) and not self.has_promise:
            rows = [f"do l = {self.pick('0, 4', '4, 0, -1')}", f"{name}: do c = 1, n / 5"]
            body = [re.sub(r"\bi\b", "(c + l * (n / 5))", each) for each in body]
            return "\n".join(["r = 0", *rows, *body, f"end do {name}", "end do"])
        header = f"{name}: do i = {self.pick(*['1, n'] * 4, 'n, 1, -1', '2, n', '1, n, 2')}"
        return "\n".join(["r = 0", *["!$sf95 independent"] * self.has_promise, header, *body,
                          f"end do {name}"])
