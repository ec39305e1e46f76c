"""How a body reaches its variables: by name, through pointers, or as the dummies of a procedure."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from generators.composed.bodies import Bodies, Variable, names_in
from generators.composed.storage import Storage, deferred, shape
from generators.composed.views import Axis, View, spelled

PROCEDURE = re.compile(r"(?ms)^.*?(?:subroutine|function) (\w+).*?^end \w+$")
Views = dict[str, View]


@dataclass
class Dummy:
    declaration: str
    actual: str
    view: View


def lower_bounds(variable: Variable) -> str:
    return f"({', '.join(f'{low}:' for low, _ in variable.bounds)})" if variable.bounds else ""


def sequence_actual(bodies: Bodies, view: View) -> str:
    """Old code passes the first element."""
    bounds = view.variable.bounds
    by_element = bounds and view.is_contiguous and bodies.elements(bounds) and bodies.chance(0.5)
    return view.first() if by_element else view.whole()


def explicit_shape(bodies: Bodies, view: View) -> Dummy:
    variable = view.variable
    return Dummy(f"{variable.kind} :: {variable.name}{shape(variable.bounds)}", sequence_actual(bodies, view),
                 View(variable, variable.name, is_contiguous=True))


def assumed_size(bodies: Bodies, view: View) -> Dummy:
    variable, name, bounds = view.variable, view.variable.name, view.variable.bounds
    if not bounds:
        return explicit_shape(bodies, view)
    pattern = name + deferred(bounds).replace(":", "{}")
    return Dummy(f"{variable.kind} :: {name}{shape((*bounds[:-1], (bounds[-1][0], '*')))}",
                 sequence_actual(bodies, view),
                 View(variable, name, pattern, [Axis()] * len(bounds), is_contiguous=len(bounds) == 1))


def assumed_shape(_: Bodies, view: View, attribute: str = "") -> Dummy:
    variable = view.variable
    return Dummy(f"{variable.kind}{attribute} :: {variable.name}{lower_bounds(variable)}", view.whole(),
                 View(variable, variable.name))


def target(bodies: Bodies, view: View) -> Dummy:
    return assumed_shape(bodies, view, ", target")


def pointer(bodies: Bodies, view: View) -> Dummy:
    variable = view.variable
    if not view.is_pointer:
        return target(bodies, view)
    return Dummy(f"{variable.kind}, pointer :: {variable.name}{deferred(variable.bounds)}", view.base,
                 View(variable, variable.name, is_pointer=True))


Forms = tuple[Callable[[Bodies, View], Dummy], ...]
WITHOUT_INTERFACE: Forms = (explicit_shape, assumed_size)
MAY_ALIAS: Forms = (target, pointer)
FORMS: Forms = (*WITHOUT_INTERFACE, assumed_shape, assumed_shape, assumed_shape, *MAY_ALIAS)


class Passing:
    """Binds abstract text to the storage, and collects the pointers and procedures that this takes."""

    def __init__(self, bodies: Bodies, storage: Storage, prefix: str) -> None:
        self.bodies, self.storage, self.prefix = bodies, storage, prefix
        self.uses: list[str] = []
        self.declarations: list[str] = []
        self.start: list[str] = []
        self.internal: list[str] = []
        self.units: list[str] = []  # modules and external procedures, each before its users
        self.targets: set[str] = set()
        self.count = 0

    def bind(self, text: str) -> str:
        """Statements of the main program that do what the text does."""
        bodies = self.bodies
        views = {each.name: self.storage.views[each.name] for each in bodies.named(text)}
        share = 0 if bodies.dummy else bodies.random.choice([0, 0, 0, 0.5, 1])
        pointing: list[str] = []
        for name, view in views.items():
            if bodies.chance(0.6 if view.variable.same_as else share if view.variable.bounds else 0.03):
                if self.may_point_at(view, text):
                    views[name] = self.point_at(view, pointing if bodies.chance(0.3) else self.start)
        weights = [0 if bodies.dummy else 3, 2, 3]
        work, = bodies.random.choices([self.in_place, self.internal_call, self.outside_call], weights)
        return "\n".join([*pointing, work(text, views, self.uses)])

    def may_point_at(self, view: View, text: str) -> bool:
        """gfortran loses the spacing of a pointer to fields when it passes it on or takes a section."""
        return not (view.is_field and view.variable.bounds) and view.variable.name not in counters(text)

    def point_at(self, view: View, statements: list[str]) -> View:
        variable = view.variable
        name = f"{variable.name}_at{len(self.declarations)}"
        self.declarations.append(f"{variable.kind}, pointer :: {name}{deferred(variable.bounds)}")
        self.targets.add(view.base)
        statements.append(f"{name}{lower_bounds(variable)} => {view.whole()}")
        return View(variable, name, is_pointer=True)

    def helpers(self, text: str) -> list[str]:
        """The family's procedures that the text calls, and the earlier ones that those call."""
        called: list[str] = []
        for each in reversed(list(PROCEDURE.finditer(self.bodies.procedures))):
            if each[1] in names_in("\n".join([text, *called])):
                called.insert(0, each[0])
        return called

    def in_place(self, text: str, views: Views, _: list[str]) -> str:
        self.internal += [each for each in self.helpers(text) if each not in self.internal]
        return spelled(text, views)

    def internal_call(self, text: str, views: Views, uses: list[str]) -> str:
        """The variables that are not passed are the host's."""
        aliases = self.aliases(views)
        is_old = self.may_be_old(text, views) and self.bodies.chance(0.5)
        passed = {name: view for name, view in views.items()
                  if (is_old and name in aliases) or self.bodies.chance(0.8 if view.variable.bounds else 0.3)}
        self.targets |= {views[name].base for name in aliases if not is_old}
        dummies = self.dummies(passed, aliases, is_old, has_interface=True)
        body = self.in_place(text, views | {name: each.view for name, each in dummies.items()}, uses)
        call, procedure = self.procedure(self.new_name(), dummies, self.bodies.chance(0.3), [], [body])
        self.internal.append(procedure)
        return call

    def outside_call(self, text: str, views: Views, uses: list[str]) -> str:
        """To a module procedure or an external one, which may hand all its dummies on to another."""
        bodies, name, aliases = self.bodies, self.new_name(), self.aliases(views)
        is_old = self.may_be_old(text, views) and bodies.chance(0.7)
        is_external = (not aliases or (is_old and all(views[each].is_contiguous for each in aliases))) \
            and bodies.chance(0.4)
        own = [views[each].variable for each in dict.fromkeys(counters(text)) if each not in aliases]
        passed = {each: view for each, view in views.items() if view.variable not in own}
        self.targets |= {views[each].base for each in aliases if not is_old}
        dummies = self.dummies(passed, aliases, is_old, has_interface=not is_external)
        inside = {each: dummy.view for each, dummy in dummies.items()}
        inside |= {each.name: View(each, each.name) for each in own}
        own_uses: list[str] = []
        body = [f"integer :: {each.name}" for each in own]
        body += [f"{each.name} = {each.values[0]}" for each in own]
        if bodies.chance(0.15):
            body.append(self.outside_call(text, inside, own_uses))
        else:
            helpers = self.helpers(text)
            body += [spelled(text, inside), *["contains"] * bool(helpers), *helpers]
        call, procedure = self.procedure(name, dummies, True, own_uses, body)
        module = f"module {name}_module\ncontains\n{procedure}\nend module"
        self.units.append(procedure if is_external else module)
        uses += [f"use {name}_module"] * (not is_external)
        return call

    def new_name(self) -> str:
        self.count += 1
        return f"{self.prefix}_part{self.count}"

    def aliases(self, views: Views) -> list[str]:
        """The names that may have elements in common with another of these."""
        overlaps = self.storage.overlaps
        sharers = Counter(overlaps[name] for name in views if name in overlaps)
        return [name for name in views if name in overlaps and sharers[overlaps[name]] > 1]

    def may_be_old(self, text: str, views: Views) -> bool:
        """Whether plain dummies may overlap. No array statement must use them: its order is not defined."""
        aliases = set(self.aliases(views))
        arrays = "|".join(name for name, view in views.items() if view.variable.bounds)
        return not any(aliases & names_in(line) and (":" in line or re.search(rf"\b({arrays})\b(?!\()", line))
                       for line in text.splitlines())

    def dummies(self, views: Views, aliases: list[str], is_old: bool,
                has_interface: bool) -> dict[str, Dummy]:
        """An alias must not be copied in and out."""
        forms = FORMS if has_interface else WITHOUT_INTERFACE
        favoured = [each for each in forms if each.__name__ == self.bodies.dummy]
        favourite = self.bodies.random.choice(favoured or forms)
        dummies = {}
        for name, view in views.items():
            form = favourite if self.bodies.chance(0.8) else self.bodies.random.choice(forms)
            if name in aliases and not is_old:
                form = self.bodies.random.choice(MAY_ALIAS)
            elif name in aliases and form in WITHOUT_INTERFACE and not view.is_contiguous:
                form = assumed_shape
            dummies[name] = form(self.bodies, view)
        return dummies

    def procedure(self, name: str, dummies: dict[str, Dummy], takes_sizes: bool, uses: list[str],
                  body: list[str]) -> tuple[str, str]:
        """Its call and its text. Its being recursive may keep it from being inlined."""
        sizes = list(self.bodies.sizes) * takes_sizes
        prefix = "recursive " * self.bodies.chance(0.15)
        lines = [f"{prefix}subroutine {name}({', '.join([*sizes, *dummies])})",
                 *uses, "implicit none", *(f"integer :: {size}" for size in sizes),
                 *(each.declaration for each in dummies.values()), *body, "end subroutine"]
        actuals = [*sizes, *(each.actual for each in dummies.values())]
        return f"call {name}({', '.join(actuals)})", "\n".join(lines)


def counters(text: str) -> list[str]:
    return re.findall(r"(?:\bdo |forall \()(\w+) = ", text)
