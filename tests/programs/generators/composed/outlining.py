"""Moves statements into a procedure of the family, where arrays can be local, automatic or constant."""

import textwrap

from generators.composed.bodies import Bodies, Variable
from generators.composed.columns import TABLES
from generators.composed.passing import lower_bounds
from generators.composed.scopes import INNER_SIZES
from generators.composed.storage import shape


def constant(bodies: Bodies, table: Variable) -> str:
    (low, _), = table.bounds
    values = bodies.random.choices(table.values, k=bodies.elements(table.bounds))
    listed = " &\n".join(textwrap.wrap(", ".join(map(str, values))))
    return f"{table.kind}, parameter :: {table.name}({low}:{low + len(values) - 1}) = (/ {listed} /)"


def outline(bodies: Bodies, name: str, body: str, actuals: dict[Variable, str], clears_arrays: bool = False,
            result: str = "") -> str:
    """Adds a subroutine, or a function if it has a result, and returns its name with the actual arguments.

    A variable that is not a dummy becomes a local one. Local arrays start undefined unless they are cleared.
    """
    sizes = [*INNER_SIZES] * bodies.chance(0.5)  # as dummies, they make the local arrays automatic
    is_explicit = bodies.chance(0.5)
    own = [each for each in bodies.named(body) if each not in actuals]
    variables = [each for each in own if each.name not in TABLES]
    lines = [*(f"integer, intent(in) :: {size}" for size in sizes),
             *(f"{each.kind} :: {each.name}{shape(each.bounds) if is_explicit else lower_bounds(each)}"
               for each in actuals),
             *(constant(bodies, each) for each in own if each.name in TABLES),
             *(f"{each.kind} :: {each.name}{shape(each.bounds)}" for each in variables),
             *(f"{each.name} = {each.values[0]}" for each in variables if clears_arrays or not each.bounds),
             body, *[f"{name} = {result}"] * bool(result)]
    unit, dummies = "function" if result else "subroutine", [*sizes, *(each.name for each in actuals)]
    text = textwrap.indent("\n".join(lines), "  ")  # so that only its last line starts with END
    heading = f"{'integer ' * bool(result)}{unit} {name}({', '.join(dummies)})"
    bodies.procedures += f"{heading}\n{text}\nend {unit}\n"
    return f"{name}({', '.join([*sizes, *actuals.values()])})"
