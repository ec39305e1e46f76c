"""Composes a program: bodies, then what surrounds them, then storage, then the passing of it.

To add        Write
a construct   a method of a family, or a subclass of bodies.Bodies that FAMILIES lists
a habit       a function that idioms.IDIOMS lists
a layout      a method that storage.FORMS lists
a dummy       a function that passing.FORMS lists
"""

from dataclasses import dataclass

from generators.composed import families, grids, idioms
from generators.composed.algebra import BlockSweeps, Eliminations
from generators.composed.bodies import Bodies
from generators.composed.factorisations import Factorisations
from generators.composed.guards import Guards
from generators.composed.imperfect import Imperfect
from generators.composed.indirect import Indirect
from generators.composed.invariants import Invariants
from generators.composed.line_solvers import LineSolvers
from generators.composed.lines import Lines
from generators.composed.long_calls import LongCalls
from generators.composed.numerics import Numerics
from generators.composed.options import options
from generators.composed.passing import Passing
from generators.composed.periodic import Colours, Periodic
from generators.composed.scalars import Scalars
from generators.composed.staggered import Staggered
from generators.composed.stages import Stages
from generators.composed.storage import Storage
from generators.composed.styles import Styles
from generators.composed.views import spelled
from generators.composed.two_rows import TwoRows
from generators.composed.walks import Walks
from generators.composed.watched import Watched
from generators.composed.work_arrays import Lookups, WorkArrays

# Those that take longer to compile come less often.
FAMILIES: list[type[Bodies]] = [
    *[grids.Grids] * 8, *[grids.Records] * 3, *[grids.Residents] * 3, *[families.Loops] * 4,
    *[families.Nests] * 4, *[families.Irregular] * 3, *[Numerics] * 2, families.Stencils,
    *[families.TimeLevels] * 2, families.Elements,
    *[Imperfect] * 6, *[WorkArrays] * 5, *[Lookups] * 2, *[Staggered] * 3, *[Indirect] * 4,
    *[Styles] * 4, *[Scalars] * 4, *[Watched] * 2, *[Periodic] * 2, Colours, *[Lines] * 2,
    *[Eliminations] * 2, BlockSweeps, LineSolvers, Factorisations, Invariants, TwoRows, *[Walks] * 3,
    LongCalls, *[Guards] * 2, *[Stages] * 2]


@dataclass
class Program:
    """Its global names start with its own, so that many can be compiled together."""

    name: str
    units: str
    main: str  # without its first line and its last
    given: str
    flags: list[str]

    def text(self, main_as: str = "program") -> str:
        return f"{self.units}{main_as} {self.name}\n{self.main}end {main_as}\n"


def abstract_work(bodies: Bodies) -> list[str]:
    """The start of the time loop, the constructs, and the loop's end."""
    if bodies.is_plain:
        return ["", bodies.construct(), ""]
    count = bodies.random.choice(bodies.lengths)
    constructs = [idioms.with_idioms(bodies, bodies.construct()) for _ in range(count)]
    pieces = ["", *constructs, ""]
    if bodies.chance(0.6 if count > 1 else 0.3):
        start, end = idioms.time_loop(bodies)
        pieces = [start, *(idioms.in_some_steps(bodies, each) if bodies.chance(0.1) else each
                           for each in constructs), end]
    return idioms.with_second_name(bodies, pieces) if bodies.chance(0.2) else pieces


def lines(parts: list[str]) -> str:
    return "".join(part + "\n" for part in parts if part)


def family_of(seed: int) -> type[Bodies]:
    return FAMILIES[seed % len(FAMILIES)]


def compose(seed: int, passes: list[str]) -> Program:
    bodies, name = family_of(seed)(seed), f"case{seed}"
    start, *constructs, end = pieces = abstract_work(bodies)
    sizes, sizes_are_read = bodies.sizes, bodies.chance(0.1)  # which trebles the time of compiling
    storage = Storage(bodies, "\n".join(pieces), sizes_are_read)
    passing = Passing(bodies, storage, name)
    if bodies.is_plain:
        work = [passing.in_place("\n".join(pieces), storage.views, [])]
    elif bodies.chance(0.7):
        work = [passing.bind("\n".join(pieces))]
    else:
        work = [spelled(start, storage.views), *map(passing.bind, constructs), spelled(end, storage.views)]
    main = [*passing.uses, "implicit none",
            *(f"integer :: {size}" if sizes_are_read else f"integer, parameter :: {size} = {value}"
              for size, value in sizes.items()),
            *storage.declarations, *passing.declarations,
            *(f"target :: {base}" for base in storage.bases if base in passing.targets),
            f"read *, {', '.join(sizes)}" * sizes_are_read, *storage.start, *passing.start, *work,
            *(f"print *, {each}" for each in storage.shown), "contains" * bool(passing.internal),
            *passing.internal]
    given = [" ".join(map(str, sizes.values())) * sizes_are_read, *storage.given]
    return Program(name, lines(passing.units), lines(main), lines(given), options(bodies, passes))
