"""Procedures that are too long to inline, whose loops depend on variables in COMMON."""

from generators.composed.bodies import Bodies


class LongCalls(Bodies):
    """The variables change before, between and within the calls, by name and through arguments."""

    plain_share = 1.0

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes = {"n": self.extent(60, 200, 500)}
        self.arrays("a", "integer", ((1, "n+9"),), range(256))
        self.indices(i=0)
        common = f"integer :: low, gap, tick\ncommon /globals{seed}/ low, gap, tick"
        loop = "do l = low, m; x(l) = iand(x(l + gap) + tick + low, 255); end do"
        inside = [loop, *(self.pick(loop, "call look(gap, tick)", "call lend(low, tick)", "", "", "",
                                    "call turn(gap)", "if (x(1) > 99) low = 2") for _ in range(3))]
        self.random.shuffle(inside)
        self.procedures = "\n".join([
            "subroutine turn(k)\ninteger :: k\nk = 1 + mod(k, 3)\nend subroutine",
            "subroutine look(k, total)\ninteger :: k, total\ntotal = iand(total + k, 255)\nend subroutine",
            "subroutine lend(k, total)\ninteger :: k, total",
            self.pick("call look(k, total)", "call turn(k)"), "end subroutine",
            "subroutine settle(one, other)\ninteger :: one, other", common,
            "low = one\ngap = other\ntick = 0\nend subroutine",
            "subroutine long(m, x)\ninteger :: l, m, x(*)", common, *inside,
            *["tick = iand(tick + low, 255)"] * 400, "end subroutine",
            "subroutine twice(m, x)\ninteger :: m, x(*)", common, "call long(m, x)",
            self.pick("", "gap = 2", "call turn(low)"), "call long(m, x)\nend subroutine\n"])

    def construct(self) -> str:
        def settle() -> str:
            return f"call settle({self.pick('1', '3', '1 + mod(a(2), 3)')}, {self.pick('0', '1', '1')})"

        def call() -> str:
            once = f"call {self.pick('long', 'long', 'twice')}({self.pick('n', 'n', 'n/2')}, a)"
            return self.pick(once, once, f"do i = 1, 2\n{once}\nend do")

        steps = [self.pick(call(), f"{settle()}\n{call()}") for _ in range(self.small(2, 5))]
        return "\n".join([settle(), *steps])
