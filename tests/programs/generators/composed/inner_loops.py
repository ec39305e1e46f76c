"""What one iteration of the outer loops does: scalar statements, IFs, and inner loops up to two deep."""

from collections.abc import Callable

from generators.composed.columns import ACCUMULATORS, TEMPORARIES, Columns
from generators.composed.scopes import INNER_COUNTERS, Array, Loop, Scope, plus

Maker = Callable[[Scope], str]
MOST_ITERATIONS = 20_000  # of a loop of the second depth, in the whole nest


def split_bounds(bounds: str) -> list[str]:
    """At the commas outside all parentheses."""
    parts, depth = [""], 0
    for character in bounds:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [each.strip() for each in parts]


class InnerLoops(Columns):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.names = 0
        self.jump_share = self.random.choice([0, 0, 0.15, 0.4])  # of the loops, which have a CYCLE or an EXIT
        self.uneven_share = self.random.choice([0, 0.2, 0.6])  # of them, whose trips are not constant
        self.while_share = self.random.choice([0, 0, 0.3])  # of them, which count by hand

    def new_name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def block(self, scope: Scope, makers: list[Maker]) -> str:
        """In order, since each may define something for those after it."""
        return "\n".join(maker(scope) for maker in makers)

    # Statements

    def assignment(self, scope: Scope) -> str:
        target = self.target(scope)
        return f"{target} = {self.value(scope, *[target] * self.chance(0.3))}"

    def temporary(self, scope: Scope) -> str:
        name = self.pick(*TEMPORARIES)
        text = f"{name} = {self.value(scope)}"
        scope.scalars.append(name)
        return f"{text}\n{self.use(scope, name)}" if self.chance(0.5) else text

    def use(self, scope: Scope, *terms: str) -> str:
        return f"{self.target(scope)} = {self.value(scope, *terms)}"

    def statement(self, scope: Scope) -> str:
        if self.chance(0.12):
            return f"if ({self.condition(scope)}) {self.assignment(scope)}"
        if self.chance(0.06):
            return self.conditional(scope, self.assignment)
        return self.temporary(scope) if self.chance(0.25) else self.assignment(scope)

    def conditional(self, scope: Scope, maker: Maker) -> str:
        lines = [f"if ({self.condition(scope)}) then", maker(scope.branch())]
        if self.chance(0.1):
            lines += [f"else if ({self.condition(scope)}) then", self.statement(scope.branch())]
        if self.chance(0.5):
            lines += ["else", self.random.choice([maker, self.statement])(scope.branch())]
        return "\n".join([*lines, "end if"])

    def jump(self, scope: Scope) -> str:
        """It keeps the outer iterations independent: none is left but by CYCLE."""
        *around, innermost = [*scope.outer_loops()[-1:], *scope.inner_loops()]
        jumps = ["cycle", *["exit"] * 2 * (innermost in scope.inner_loops())] * 2
        jumps += [f"cycle {each.label}" for each in around]
        jumps += [f"exit {each.label}" for each in around if each in scope.inner_loops()]
        seldom = f"{self.element(scope)} > {self.small(190, 250)}"
        condition, jump = self.pick(seldom, seldom, self.condition(scope)), self.pick(*jumps)
        if self.chance(0.25):
            return f"if ({condition}) then\n{self.assignment(scope)}\n{jump}\nend if"
        return f"if ({condition}) {jump}"

    # Loops

    def inner_size(self, scope: Scope) -> str:
        sizes = [size for each in scope.targets + scope.sources for size in each.inner_sizes()]
        return "m2" if "m2" in sizes and self.chance(0.7 if scope.depth() else 0.2) else "m"

    def may_nest(self, scope: Scope) -> bool:
        deeper = scope.iterations * max(self.sizes["m"], self.sizes["m2"])
        return scope.depth() == 0 or (scope.depth() == 1 and deeper <= MOST_ITERATIONS)

    def new_loop(self, scope: Scope, size: str, margin: int = 0) -> tuple[Loop, Scope]:
        loop = Loop(INNER_COUNTERS[scope.depth()], size, margin, self.new_name("loop"))
        return loop, scope.inside(loop, self.sizes[size])

    def uneven_end(self, scope: Scope, size: str) -> str:
        """From 0 to the size, and not known when compiling."""
        ends = [f"mod(int({self.element(scope)}), {size} + 1)"]
        if not scope.is_callee:
            counter = self.random.choice(scope.outer_loops()).counter
            ends += [f"min({counter}, {size})", f"1 + mod({counter}, {size})"]
            ends += ["last", self.reference(scope, self.spans)] * 2 * (size == "m")
        return self.pick(*ends)

    def bounds(self, scope: Scope, loop: Loop, direction: int = 0) -> str:
        first, last = str(1 + loop.margin), plus(loop.size, -loop.margin)
        around = [each.counter for each in scope.inner_loops() if each.size == loop.size]
        if around and self.chance(0.7):
            if self.chance(0.5):
                first = plus(around[0], loop.margin + self.small(0, 1))
            else:
                last = plus(around[0], -loop.margin - self.small(0, 1))
        elif self.chance(self.uneven_share):
            if self.chance(0.25):
                first = f"{first} + {self.uneven_end(scope, loop.size)}"
            else:
                last = plus(self.uneven_end(scope, loop.size), -loop.margin)
        step = (direction or self.random.choice([1, 1, 1, -1])) * (2 if self.chance(0.12) else 1)
        return f"{last}, {first}, {step}" if step < 0 else f"{first}, {last}" + ", 2" * (step == 2)

    def loop(self, scope: Scope, makers: list[Maker], size: str = "", least_margin: int = 0,
             direction: int = 0) -> str:
        """Other statements may join those that the makers give."""
        size = size or self.inner_size(scope)
        margin = min(self.random.choice([0, 0, 0, 1, 1, 2, 3]), self.sizes[size] // 2)
        loop, inside = self.new_loop(scope, size, max(margin, least_margin))
        makers = [*makers]
        for maker, share in ((self.statement, 0.3), (self.piece, 0.2), (self.jump, self.jump_share)):
            if self.chance(share):
                makers.insert(self.small(0, len(makers)), maker)
        bounds, body = self.bounds(scope, loop, direction), self.block(inside, makers)
        if loop.label not in body and "cycle" not in body and self.chance(self.while_share):
            return self.counted_by_hand(scope, loop.counter, split_bounds(bounds), body)
        return loop.around(bounds, body)

    def counted_by_hand(self, scope: Scope, counter: str, bounds: list[str], body: str) -> str:
        """As a DO WHILE, or as a loop that only an EXIT ends."""
        first, last, step = [*bounds, "1"][:3]
        within, beyond, sign = ("<", ">", "+") if int(step) > 0 else (">", "<", "-")
        goes_on = self.pick(f"{counter} {within}= {last}", f"{counter} {within} {last} {sign} 1",
                            f"{last} {beyond}= {counter}")
        ends = self.pick(f"{counter} {beyond} {last}", f"{last} {sign} 1 {within}= {counter}")
        if self.chance(0.15):
            other = f"{self.element(scope)} > 200"
            goes_on, ends = f"{goes_on} .and. .not. {other}", f"{other} .or. {ends}"
        if self.chance(0.2):
            return f"do {counter} = {first}, {sign}100000, {step}\nif ({ends}) exit\n{body}\nend do"
        head = self.pick(f"do while ({goes_on})", f"do\nif ({ends}) exit")
        return f"{counter} = {first}\n{head}\n{body}\n{counter} = {counter} {sign} {abs(int(step))}\nend do"

    def plain_loop(self, scope: Scope) -> str:
        text = self.loop(scope, [self.assignment])
        return f"{text}\n{self.use(scope, INNER_COUNTERS[scope.depth()])}" if self.chance(0.08) else text

    def double_loop(self, scope: Scope) -> str:
        return self.loop(scope, [self.inner_loop])

    def reduction(self, scope: Scope) -> str:
        """Or a running sum. It may span two loops."""
        name = ACCUMULATORS[scope.depth()]
        form = self.pick(*["{0} + {1}"] * 4, "max(int({0}), int({1}))", "ieor(int({0}), int({1}))")

        def step(inside: Scope) -> str:
            if self.may_nest(inside) and self.chance(0.2):
                return self.loop(inside, [step])
            factor = f" * iand(int({self.element(inside)}), 1)" * ("+" in form and self.chance(0.3))
            guard = f"if ({self.condition(inside)}) " * self.chance(0.15)
            text = f"{guard}{name} = {form.format(name, self.element(inside) + factor)}"
            return f"{text}\n{self.use(inside, name)}" if self.chance(0.3) else text

        scope.scalars[:] = [each for each in scope.scalars if each != name]
        text = f"{name} = {self.pick('0', self.element(scope))}\n{self.loop(scope, [step])}"
        scope.scalars.append(name)
        return f"{text}\n{self.use(scope, name)}"

    def lines(self, scope: Scope) -> list[Array]:
        return [each for each in scope.targets if each.inner_sizes() == ["m"]]

    def recurrence(self, scope: Scope) -> str:
        """An element comes from up to three before it, and one at either end may be set apart."""
        if not self.lines(scope):
            return self.plain_loop(scope)
        array, direction = self.random.choice(self.lines(scope)), self.random.choice([1, 1, -1])
        distances = self.random.choice([[1], [1], [1], [1, 2], [2], [1, 3], [1, -1]])

        def step(inside: Scope) -> str:
            here, *others = (self.reference(inside, array, plus(inside.loops[-1].counter, -direction * each))
                             for each in [0, *distances])
            return f"{here} = {self.value(inside, *others)}"

        before, after = ([f"{self.reference(scope, array, end)} = {self.value(scope)}"] * self.chance(share)
                         for end, share in zip(["1", "m"][::direction], (0.7, 0.3)))
        return "\n".join([*before, self.loop(scope, [step], "m", max(distances), direction), *after])

    def carried_scalar(self, scope: Scope) -> str:
        name = self.pick(*TEMPORARIES)
        start = f"{name} = {self.value(scope)}"
        scope.scalars.append(name)
        makers: list[Maker] = [lambda inside: self.use(inside, name),
                               lambda inside: f"{name} = {self.value(inside, name, self.element(inside))}"]
        return f"{start}\n{self.loop(scope, self.random.sample(makers, 2))}"

    def open_ended(self, scope: Scope) -> str:
        """Only its data end it: a whole number falls towards 0, by steps that depend on the elements."""
        name = ACCUMULATORS[scope.depth()]
        scope.scalars[:] = [each for each in scope.scalars if each != name]
        inside = scope.branch()
        start = f"{name} = iand(int({self.element(scope)}), {self.pick('7', '63', '255')})"
        fall = self.pick(f"int({name}) / 2", f"{name} - 1 - iand(int({self.element(scope)}), 7)")
        makers: list[Maker] = [lambda _: f"{name} = {fall}", *[self.assignment] * self.small(0, 2)]
        if self.chance(0.3):
            makers.append(lambda _: f"if ({self.condition(inside)}) exit")
        self.random.shuffle(makers)
        body, low = self.block(inside, makers), self.small(0, 3)
        counter = INNER_COUNTERS[scope.depth()]
        bounded = f"do {counter} = 1, {self.pick('24', '29', '100', '30 + m')}"
        text = self.pick(f"do while ({name} > {low})\n{body}\nend do",
                         f"do\n{body}\nif ({name} <= {low}) exit\nend do",
                         f"{bounded}\nif ({name} <= {low}) exit\n{body}\nend do")
        used = counter if text.startswith(bounded) else f"abs({name})"
        return f"{start}\n{text}\n{self.use(scope, used)}"

    def array_statement(self, scope: Scope) -> str:
        """Its loop is implied."""
        if not self.lines(scope):
            return self.plain_loop(scope)
        arrays = [each for each in scope.targets + scope.sources if each.inner_sizes() == ["m"]]
        triplets = self.random.choice([["1:m"], ["1:m", "m:1:-1"], ["2:m", "1:m-1"]])
        target, source = (self.reference(scope, self.random.choice(each), self.pick(*triplets))
                          for each in (self.lines(scope), arrays))
        if self.chance(0.4):
            return self.use(scope, self.pick(f"sum({source})", f"count({source} > 99)"))
        return f"{target} = iand(int({source} + {self.pick(target, self.scalar(scope))}), 255)"

    def inner_loop(self, scope: Scope) -> str:
        if not self.may_nest(scope):
            return self.assignment(scope)
        return self.random.choice([*[self.plain_loop] * 4, *[self.reduction] * 3, *[self.recurrence] * 3,
                                   self.carried_scalar, self.double_loop, self.array_statement,
                                   self.open_ended])(scope)

    def piece(self, scope: Scope) -> str:
        if self.chance(0.3):
            return self.statement(scope)
        return self.conditional(scope, self.inner_loop) if self.chance(0.2) else self.inner_loop(scope)
