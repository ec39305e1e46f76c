"""Bodies: constructs that are written against abstract variables, wherever those may come to lie."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from generators.dice import Dice

NAME = re.compile(r"(?<![\w.])[a-z]\w*")
Bounds = tuple[tuple[int, str], ...]  # an upper bound is a formula of the sizes, in +, - and *


@dataclass(frozen=True, eq=False)
class Variable:
    """A scalar has no bounds."""

    name: str
    kind: str
    bounds: Bounds
    values: Sequence[object]  # to choose from, unless `is_listed`
    is_listed: bool = False
    is_shown: bool = True
    is_index: bool = False  # it may count a loop or subscript an array, so its assignments must stay
    kin: str = ""  # arrays of one kin may hold each other's values, and so may overlap
    same_as: str = ""  # it is a second name for that variable


def names_in(text: str) -> set[str]:
    return set(NAME.findall(text))


class Bodies(Dice):
    """A family of constructs over one set of variables.

    Its constructs may run in any order and any number of times without an overflow or a subscript out of
    bounds. They must not ask for an array's bounds, nor rely on its elements being neighbours in memory.
    """

    procedures = ""  # which may use the sizes, but no variable
    lengths: Sequence[int] = (1, 2, 2, 3)  # how many constructs a program may have
    layout = ""  # the name of the storage form that it favours, if any
    dummy = ""  # likewise of a dummy form, in which case the bodies are always in procedures
    odd_share = 0.3  # of its programs, which run on a machine of options.ODD_MACHINES
    plain_share = 0.0  # of its programs, left as written and with the default passes, for a fussy mapping

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes: dict[str, int] = {}
        self.variables: dict[str, Variable] = {}
        self.is_plain = self.chance(self.plain_share)
        self.indices(step=1)

    def construct(self) -> str:
        raise NotImplementedError

    def add(self, variable: Variable) -> str:
        self.variables[variable.name] = variable
        return variable.name

    def arrays(self, names: Sequence[str], kind: str, bounds: Bounds, values: Sequence[object],
               is_shown: bool = True) -> None:
        """Those of one call are kin."""
        for name in names:
            self.add(Variable(name, kind, bounds, values, is_shown=is_shown, kin=names[0]))

    def scalars(self, kind: str, **values: float) -> None:
        for name, value in values.items():
            self.add(Variable(name, kind, (), [value]))

    def indices(self, **values: int) -> None:
        """One that is printed is live after its loop, which rules some mappings out."""
        for name, value in values.items():
            self.add(Variable(name, "integer", (), [value], is_shown=self.chance(0.3), is_index=True))

    def extent(self, *usual: int) -> int:
        return self.small(0, 2) if self.chance(0.08) else self.random.choice(usual)

    def elements(self, bounds: Bounds) -> int:
        return math.prod(max(int(eval(high, {}, self.sizes)) - low + 1, 0) for low, high in bounds)

    def named(self, text: str) -> list[Variable]:
        names = names_in(text)
        return [variable for name, variable in self.variables.items() if name in names]
