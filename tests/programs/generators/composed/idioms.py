"""What surrounds the bodies, and habits of real programs that can be worked into any of them."""

import re
from dataclasses import replace

from generators.composed.bodies import NAME, Bodies, Variable, names_in

INNERMOST_BODY = re.compile(r"(?m)^(do \w+ = .*\n)((?:(?!do\b|end do).*\n)+)(?=end do)")


def assigned_scalars(bodies: Bodies, text: str) -> list[Variable]:
    return [each for each in bodies.named(text)
            if not each.bounds and not each.is_index and re.search(rf"\b{each.name} = ", text)]


def save_and_restore(bodies: Bodies, body: str) -> str:
    if not (scalars := assigned_scalars(bodies, body)):
        return body
    scalar = bodies.random.choice(scalars)
    saved = bodies.add(replace(scalar, name=f"{scalar.name}_saved"))
    return f"{saved} = {scalar.name}\n{body}{scalar.name} = {saved}\n"


def save_and_restore_element(bodies: Bodies, body: str) -> str:
    """The body must not assign its subscripts, or leave before it uses them: they might be out of bounds."""
    assigned = set(re.findall(r"(\w+) = ", body))
    stores = [(name, subscripts) for name, subscripts in re.findall(r"(?m)^(\w+)(\([^=:\n]*\)) = ", body)
              if not assigned & names_in(subscripts)]
    if not stores or re.search(r"\b(exit|cycle|go ?to|return)\b", body):
        return body
    name, subscripts = bodies.random.choice(stores)
    array = bodies.variables[name]
    saved = bodies.add(Variable(f"{name}_saved", array.kind, (), array.values[:1], is_shown=array.is_shown))
    return f"{saved} = {name}{subscripts}\n{body}{name}{subscripts} = {saved}\n"


def assign_scalar_to_itself(bodies: Bodies, body: str) -> str:
    if not (scalars := assigned_scalars(bodies, body)):
        return body
    name = bodies.random.choice(scalars).name
    replacement = bodies.pick("", "", r"\g<0>; ") + f"{name} = {name}"
    return re.sub(rf"\b{name} = [^;\n]*", replacement, body, count=1)


def assign_element_to_itself(bodies: Bodies, body: str) -> str:
    replacement = r"\1 = \1" + bodies.pick("", r"\n\g<0>")
    return re.sub(r"(?m)^(\w+\([^=\n]*\)) = [^;\n]*", replacement, body, count=1)


IDIOMS = (save_and_restore, save_and_restore, assign_scalar_to_itself, assign_scalar_to_itself,
          save_and_restore_element, assign_element_to_itself)


def with_idioms(bodies: Bodies, construct: str) -> str:
    def changed(loop: re.Match[str]) -> str:
        return loop[1] + bodies.random.choice(IDIOMS)(bodies, loop[2]) if bodies.chance(0.25) else loop[0]

    return INNERMOST_BODY.sub(changed, construct)


def time_loop(bodies: Bodies) -> tuple[str, str]:
    """What comes before the constructs, and what after."""
    steps = bodies.extent(2, 3, 3, 4)
    return bodies.random.choice([
        *[(f"do step = 1, {steps}", "end do")] * 5, (f"do step = {steps}, 1, -1", "end do"),
        (f"step = 0\ndo while (step < {steps})", "step = step + 1\nend do"),
        ("do step = 1, 9", f"if (step >= {steps}) exit\nend do")])


def in_some_steps(bodies: Bodies, construct: str) -> str:
    return f"if ({bodies.pick('mod(step, 2) == 1', 'step > 1')}) then\n{construct}\nend if"


def may_share(variable: Variable, text: str) -> bool:
    """A family's procedures take arguments to be apart, and gfortran's FORALL and WHERE take names to be."""
    lines = "\n".join(re.findall(r"(?m)^(?:call|forall|where) .*", text))
    return variable.name not in NAME.findall(lines)


def with_second_name(bodies: Bodies, pieces: list[str]) -> list[str]:
    """Gives some uses of one variable, most often a counter, another name for the same storage."""
    text = "\n".join(pieces)
    candidates = [each for each in bodies.named(text) if may_share(each, text)]
    counters = [each for each in candidates if f"do {each.name} = " in text]
    if not candidates:
        return pieces
    first = bodies.random.choice(counters if counters and bodies.chance(0.5) else candidates)
    second = bodies.add(replace(first, name=f"{first.name}_too", same_as=first.name))
    uses = re.compile(rf"(?<![\w.])(?<!do ){first.name}\b")
    return [uses.sub(lambda _: bodies.pick(first.name, second), piece) for piece in pieces]
