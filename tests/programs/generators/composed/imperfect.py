"""Imperfect nests: one to three outer loops, mostly independent, around statements, inner loops and calls."""

from dataclasses import dataclass, field, replace

from generators.composed.bodies import Variable
from generators.composed.columns import ACCUMULATORS, BYTES, TABLES, TEMPORARIES
from generators.composed.inner_loops import InnerLoops, Maker
from generators.composed.outlining import outline
from generators.composed.scopes import INNER_COUNTERS, OUTER, Array, Dimension, Loop, Scope, plus


@dataclass
class Nest:
    """What is to be written, before it is."""

    scope: Scope
    body: list[Maker]
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    least_margin: int = 0  # of the outer loops
    reads_old_work: bool = False  # a work array may be read where this iteration has not written it


class Imperfect(InnerLoops):
    lengths = (1, 1, 1, 2)
    plain_share = 0.25
    tie_share = 0.3  # of the nests, in which something ties the outer iterations together
    outlined_share = 0.15

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.own = {*OUTER.values(), *INNER_COUNTERS, *TEMPORARIES, *ACCUMULATORS, "pivot", "factors"}
        column = Dimension("m")
        self.solution = self.array("x", self.with_outer(column), "real")
        self.sums = self.array("sums", self.with_outer(column))
        is_private = self.chance(0.7)
        self.factors = self.array("factors", [column] if is_private else self.with_outer(column), "real",
                                  [0.25], is_shown=not is_private)
        if not is_private:
            self.own.remove("factors")
        self.add(Variable("pivot", "real", (), [0.25], is_shown=False))

    # Pieces whose values are not whole numbers below 256, and so have arrays of their own

    def tridiagonal(self, scope: Scope) -> str:
        """The matrix is diagonally dominant."""
        def at(place: str) -> list[str]:
            return [self.reference(scope, each, place) for each in (self.solution, self.factors)]

        loop, inside = self.new_loop(scope, "m")
        (x, factor), (first_x, first_factor) = at("i"), at("1")
        (x_before, factor_before), (x_after, _) = at("i-1"), at("i+1")
        forward = [f"pivot = 1.0 / (4 + {self.element(inside)} - {factor_before})", f"{factor} = pivot",
                   f"{x} = ({self.element(inside)} + {x_before}) * pivot"]
        return "\n".join([f"{first_factor} = 1.0 / (4 + {self.element(scope)})",
                          f"{first_x} = {self.element(scope)} * {first_factor}",
                          loop.around("2, m", "\n".join(forward)),
                          loop.around("m-1, 1, -1", f"{x} = {x} + {factor} * {x_after}")])

    def running_sum(self, scope: Scope) -> str:
        loop, inside = self.new_loop(scope, "m")
        end, bounds, before = self.random.choice([("1", "2, m", "i-1"), ("m", "m-1, 1, -1", "i+1")])
        first, here, previous = (self.reference(scope, self.sums, each) for each in (end, "i", before))
        return (f"{first} = {self.element(scope)}\n"
                + loop.around(bounds, f"{here} = {previous} + {self.element(inside)}"))

    # Calls

    def callee(self, scope: Scope, sources: list[Array],
               targets: list[Array]) -> tuple[Scope, dict[Variable, str]]:
        """The scope of a procedure that is given a column of each array, and its dummies' actuals."""
        parts, actuals = {}, {}
        for array in sources + targets:
            part = parts[array] = Array(f"{array.name}_part", array.inner())
            bounds = tuple(each.bounds() for each in part.dimensions)
            dummy = replace(self.variables[array.name], name=part.name, bounds=bounds)
            actuals[dummy] = self.reference(scope, array, *":" * len(bounds),
                                            is_source=array in sources and array in scope.sources)
        actuals[Variable("given", "integer", (), BYTES)] = self.scalar(scope, "int({})")
        return Scope([parts[each] for each in sources], [parts[each] for each in targets], [],
                     iterations=scope.iterations, is_callee=True), actuals

    def callee_body(self, scope: Scope) -> str:
        return self.block(scope, [self.inner_loop, *[self.piece] * self.small(0, 1)])

    def call(self, scope: Scope) -> str:
        target = self.random.choice([each for each in scope.targets if each.inner()])
        others = [each for each in dict.fromkeys(scope.sources + scope.targets)
                  if each.inner() and each != target]
        inside, actuals = self.callee(scope, self.random.sample(others, self.small(1, 2)), [target])
        return "call " + outline(self, self.new_name("column"), self.callee_body(inside), actuals)

    def function(self, scope: Scope) -> str:
        inside, actuals = self.callee(scope, self.random.sample(self.columns, self.small(1, 2)), [])
        loop, within = self.new_loop(inside, "m")
        step = f"acc = {self.pick('acc + ' + self.element(within), self.value(within, 'acc'))}"
        leave = f"\nif ({self.element(within)} > 230) exit" * self.chance(self.jump_share)
        body = f"acc = given\n{loop.around(self.bounds(inside, loop), step + leave)}"
        return self.use(scope, outline(self, self.new_name("folded"), body, actuals, result="int(acc)"))

    # What ties the outer iterations together, or makes them count in order

    def somewhere(self, nest: Nest, maker: Maker) -> None:
        """Among the outer iteration's own statements, or in an inner loop."""
        nest.body.insert(self.small(0, len(nest.body)),
                         maker if self.chance(0.5) else lambda scope: self.loop(scope, [maker]))

    def dependence(self, nest: Nest) -> None:
        def statement(scope: Scope) -> str:
            array, loop = self.random.choice(shared), self.random.choice(scope.outer_loops())
            inner = [self.along(scope, each) for each in array.inner()]
            moved = replace(loop, counter=plus(loop.counter, self.random.choice([-1, -1, 1])))
            beside = replace(scope, loops=tuple(moved if each == loop else each for each in scope.loops))
            neighbour = self.reference(beside, array, *inner)
            return f"{self.reference(scope, array, *inner)} = {self.value(scope, neighbour)}"

        shared, nest.least_margin = [*nest.scope.targets], 1
        self.somewhere(nest, statement)

    def shared_element(self, nest: Nest) -> None:
        """Every outer iteration updates one column, or one element."""
        def statement(scope: Scope) -> str:
            element = self.element_of(replace(scope, loops=tuple(scope.inner_loops())), array, is_direct=True)
            return f"{element} = {self.value(scope, element, self.element(scope))}"

        array = self.random.choice(nest.scope.targets)
        self.somewhere(nest, statement)

    def outer_reduction(self, nest: Nest) -> None:
        form = self.pick(*["total = total + iand(int({}), 15)"] * 3, "digest = ieor(digest, int({}))",
                         "digest = max(digest, int({}) + j)")
        self.somewhere(nest, lambda scope: form.format(self.element(scope)))
        nest.after += ["total = mod(int(total), 9973)"] * ("total" in form)

    def keep(self, term: str) -> str:
        return f"digest = mod(3 * digest + int({term}), 9973)"

    def last_value(self, nest: Nest) -> None:
        name, is_guarded = self.pick(*TEMPORARIES), self.chance(0.5)
        self.somewhere(nest, lambda scope: f"if ({self.condition(scope)}) " * is_guarded
                       + f"{name} = {self.value(scope)}")
        nest.after.append(self.keep(name))

    def scalar_from_before(self, nest: Nest) -> None:
        name, is_guarded = self.pick(*TEMPORARIES), self.chance(0.5)
        nest.body.insert(0, lambda scope: self.use(scope, name))
        self.somewhere(nest, lambda scope: f"if ({self.condition(scope)}) " * is_guarded
                       + f"{name} = {self.value(scope)}")

    def counter_after(self, nest: Nest) -> None:
        nest.after.append(self.keep(self.pick("i", "i", "ii", *(OUTER[each.size] for each in self.outer))))

    def outer_exit(self, nest: Nest) -> None:
        def statement(scope: Scope) -> str:
            loop = self.random.choice(scope.outer_loops())
            label = f" {loop.label}" * (loop != scope.loops[-1])
            return f"if ({self.element(scope)} > 240 .and. {loop.counter} > {loop.size} / 2) exit{label}"

        self.somewhere(nest, statement)
        nest.after += [self.keep("j")] * self.chance(0.5)

    # The nest

    def outer_piece(self, scope: Scope) -> str:
        if self.chance(0.7):
            return self.piece(scope)
        maker = self.random.choice([*[self.call] * 4, *[self.tridiagonal] * 2, self.running_sum,
                                    self.function])
        return self.conditional(scope, maker) if self.chance(0.15) else maker(scope)

    def plan(self, scope: Scope) -> Nest:
        body: list[Maker] = [self.outer_piece] * self.small(0, 2)
        body.insert(self.small(0, len(body)), self.inner_loop if not body else self.outer_piece)
        return Nest(scope, body)

    def outer_loops(self, nest: Nest, scope: Scope, sizes: list[str]) -> str:
        if not sizes:
            return self.block(scope, nest.body)
        size, *rest = sizes
        margin = max(nest.least_margin, self.sizes[size] > 4 and self.chance(0.25))
        loop = Loop(OUTER[size], size, int(margin), self.new_name("loop"))
        first, last = 1 + loop.margin, plus(size, -loop.margin)
        makers: list[Maker] = [lambda inside: self.outer_loops(nest, inside, rest)]
        if rest and self.chance(0.15):
            makers.insert(self.small(0, 1), self.statement)
        bounds = self.pick(*[f"{first}, {last}"] * 10, f"{last}, {first}, -1", f"{first}, {last}, 2")
        return loop.around(bounds, self.block(scope.inside(loop, self.sizes[size]), makers))

    def construct(self) -> str:
        first, *others = self.random.sample(self.columns, len(self.columns))
        targets = [first, *(each for each in others[:1] + self.blocks + self.points if self.chance(0.45))]
        sources = [each for each in others + self.blocks + self.points + self.tables if each not in targets]
        nest = self.plan(Scope(sources, targets))
        if self.chance(self.jump_share):
            nest.body.insert(self.small(0, len(nest.body) - 1), self.jump)
        if self.chance(self.tie_share):
            self.random.choice([*[self.dependence, self.outer_reduction, self.last_value] * 2,
                                self.outer_exit, self.shared_element, self.scalar_from_before,
                                self.counter_after])(nest)
        sizes = [each.size for each in reversed(self.outer)]
        if self.chance(0.2):
            self.random.shuffle(sizes)
        text = "\n".join([*nest.before, self.outer_loops(nest, nest.scope, sizes), *nest.after])
        if not self.chance(self.outlined_share):
            return text
        own = self.own | set(TABLES if self.chance(0.7) else ())
        actuals = {each: each.name for each in self.named(text) if each.name not in own}
        return "call " + outline(self, self.new_name("nest"), text, actuals, nest.reads_old_work)
