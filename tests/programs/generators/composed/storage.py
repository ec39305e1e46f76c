"""Where the main program keeps the abstract variables, and how it fills and prints them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from generators.composed.bodies import Bodies, Bounds, Variable
from generators.composed.idioms import may_share
from generators.composed.views import Axis, View

PAD = 2  # elements beyond each end of a section's storage
SPACERS = {"integer": "7", "real": "0.5", "real(8)": "2.5", "integer(2)": "3", "logical": "T",
           "character(3)": "abc", "complex": "(1,2)"}


def shape(bounds: Bounds) -> str:
    return f"({', '.join(f'{low}:{high}' for low, high in bounds)})" if bounds else ""


def deferred(bounds: Bounds) -> str:
    return f"({', '.join(':' * len(bounds))})" if bounds else ""


class Storage:
    """All of it is read from the input and printed whole, which shows a stray store and compiles quickly."""

    def __init__(self, bodies: Bodies, text: str, sizes_are_read: bool) -> None:
        self.bodies, self.text, self.sizes_are_read = bodies, text, sizes_are_read
        self.declarations: list[str] = []
        self.start: list[str] = []
        self.given: list[str] = []
        self.shown: list[str] = []
        self.views: dict[str, View] = {}
        self.overlaps: dict[str, str] = {}  # variables with the same entry may have elements in common
        self.bases: list[str] = []
        self.place_all()

    def place_all(self) -> None:
        bodies = self.bodies
        named = bodies.named(self.text)
        seconds = [each for each in named if each.same_as]
        firsts = {each.same_as for each in seconds}
        waiting = [each for each in bodies.variables.values()
                   if (each in named or each.name in firsts) and not each.same_as]
        bodies.random.shuffle(waiting)
        favourite = getattr(Storage, bodies.layout) if bodies.layout else bodies.random.choice(FORMS)
        while waiting:
            variable = waiting[0]
            form = favourite if bodies.chance(0.8) else bodies.random.choice(FORMS)
            is_restricted = variable.is_index or (not variable.bounds and bodies.chance(0.7))
            if bodies.is_plain or is_restricted or (variable.name in firsts and form is Storage.record):
                form = Storage.plain
            form(self, [variable, *(each for each in waiting[1:] if each.bounds == variable.bounds
                                    and not each.is_index and each.name not in firsts)])
            waiting = [each for each in waiting if each.name not in self.views]
        for second in seconds:
            self.views[second.name] = replace(self.views[second.same_as], variable=second)
            self.overlaps[second.name] = self.overlaps.setdefault(second.same_as, second.same_as)

    def new_base(self) -> str:
        return f"store{len(self.bases)}"

    def declare(self, kind: str, base: str, bounds: Bounds) -> None:
        self.bases.append(base)
        if bounds and (self.sizes_are_read or self.bodies.chance(0.1)):
            self.declarations.append(f"{kind}, allocatable :: {base}{deferred(bounds)}")
            self.start.append(f"allocate ({base}{shape(bounds)})")
        else:
            self.declarations.append(f"{kind} :: {base}{shape(bounds)}")

    def declare_record(self, base: str, bounds: Bounds, fields: list[str]) -> None:
        self.declarations += [f"type {base}_type", *fields, "end type"]
        self.declare(f"type({base}_type)", base, bounds)

    def read(self, reference: str, values: Sequence[object]) -> None:
        if values:
            self.start.append(f"read *, {reference}")
            self.given.append(" ".join(map(str, values)))

    def fill(self, reference: str, bounds: Bounds, values: Sequence[object]) -> None:
        self.read(reference, self.bodies.random.choices(values or [0], k=self.bodies.elements(bounds)))

    def settle(self, reference: str, bounds: Bounds, views: list[View]) -> None:
        """Fills and prints the storage that the views lie in."""
        tenants = [view.variable for view in views]
        self.fill(reference, bounds, tenants[0].values)
        for view, tenant in zip(views, tenants):
            self.views[tenant.name] = view
            if tenant.is_listed:
                self.read(view.whole(), tenant.values)
            elif tenant.values != tenants[0].values:
                self.fill(view.whole(), tenant.bounds, tenant.values)
        self.shown += ([reference] if all(each.is_shown for each in tenants)
                       else [view.whole() for view in views if view.variable.is_shown])

    def lay_out(self, bounds: Bounds) -> tuple[Bounds, Callable[[], list[Axis]]]:
        """The bounds of storage that may have gaps, and a source of ways through it, forwards or back."""
        is_dense = self.bodies.chance(0.5)
        strides = [1 if is_dense else self.bodies.small(1, 2 + (len(bounds) == 1)) for _ in bounds]

        def axes() -> list[Axis]:
            return [Axis(-stride, f"+{stride}*({high}{low:+})") if self.bodies.chance(0.35) else Axis(stride)
                    for stride, (low, high) in zip(strides, bounds)]

        pads = [0 if is_dense else self.bodies.small(0, 1) for _ in bounds]
        return tuple((stride * low - pad, f"{stride}*({high})+{pad}")
                     for stride, pad, (low, high) in zip(strides, pads, bounds)), axes

    # Each form stores the first of some variables of one shape, and any of the others that it likes.

    def plain(self, variables: list[Variable]) -> None:
        variable = variables[0]
        view = View(variable, variable.name, is_contiguous=True)
        self.declare(variable.kind, variable.name, variable.bounds)
        self.views[variable.name] = view
        self.shown += [variable.name] * variable.is_shown
        if variable.is_listed:
            self.read(variable.name, variable.values)
        elif variable.kind == "integer" and (len(variable.values) == 1 if variable.bounds
                                             else self.bodies.chance(0.6)):
            self.start.append(f"{variable.name} = {variable.values[0]}")  # READ would take its address
        else:
            self.fill(variable.name, variable.bounds, variable.values)

    def sections(self, variables: list[Variable]) -> None:
        """Reversed or strided planes of one array; those of scalars are its elements."""
        tenants = [each for each in variables if each.kind == variables[0].kind][:self.bodies.small(1, 3)]
        base, rank = self.new_base(), len(tenants[0].bounds)
        bounds, axes = self.lay_out(tenants[0].bounds)
        places = [["{}"] * rank for _ in tenants]
        if len(tenants) > 1 or rank == 0:
            across = self.bodies.random.choice([0, rank, rank, self.bodies.small(0, rank)])
            bounds = (*bounds[:across], (1, str(len(tenants))), *bounds[across:])
            for plane, each in enumerate(places, 1):
                each.insert(across, str(plane))
        self.declare(tenants[0].kind, base, bounds)
        self.settle(base, bounds, [View(tenant, base, f"{base}({', '.join(each)})", axes())
                                   for tenant, each in zip(tenants, places)])

    def record(self, variables: list[Variable]) -> None:
        """Fields of an array of records, among others of any type."""
        bodies, base, tenants = self.bodies, self.new_base(), variables[:4]
        spacers = [bodies.pick(*SPACERS, *["integer", "real"] * 5) for _ in range(bodies.small(0, 2))]
        fields = [(each.kind, each.name) for each in tenants]
        fields += [(kind, f"spacer{number}") for number, kind in enumerate(spacers)]
        bodies.random.shuffle(fields)
        bounds = tenants[0].bounds
        straight = [Axis()] * len(bounds)
        bounds, axes = self.lay_out(bounds) if bodies.chance(0.2) else (bounds, lambda: straight)
        self.declare_record(base, bounds, [f"{kind} :: {name}" for kind, name in fields])
        element = base + deferred(bounds).replace(":", "{}")
        for each in tenants:
            self.settle(f"{base}%{each.name}", bounds,
                        [View(each, base, f"{element}%{each.name}", axes(), is_field=True)])
        for number, kind in enumerate(spacers):
            self.fill(f"{base}%spacer{number}", bounds, [SPACERS[kind]])
            self.shown.append(f"{base}%spacer{number}")

    def component(self, variables: list[Variable]) -> None:
        """An array inside a single record."""
        variable, base = variables[0], self.new_base()
        if not variable.bounds:
            return self.record(variables[:1])
        part = f"{base}%{variable.name}"
        attribute = self.bodies.pick("allocatable", "pointer")
        field = f"{variable.kind}, {attribute} :: {variable.name}{deferred(variable.bounds)}"
        self.declare_record(base, (), [field])
        self.start.append(f"allocate ({part}{shape(variable.bounds)})")
        pattern = part + deferred(variable.bounds).replace(":", "{}")
        self.settle(part, variable.bounds, [View(variable, base, pattern, [Axis()] * len(variable.bounds))])

    def overlapping(self, variables: list[Variable]) -> None:
        """Kin at the same place in one array, or a little apart along its last dimension."""
        first, base = variables[0], self.new_base()
        tenants = [each for each in variables if each.kin == first.kin and may_share(each, self.text)]
        if not first.kin or first not in tenants or len(tenants) < 2:
            return self.plain(variables)
        *inner, (low, high) = first.bounds
        bounds = (*inner, (low - PAD, f"{high}+{PAD}"))
        self.declare(first.kind, base, bounds)
        pattern = base + deferred(bounds).replace(":", "{}")
        shifts = [Axis(1, f"{self.bodies.small(-PAD, PAD):+}") for _ in range(self.bodies.small(2, 3))]
        views = [View(each, base, pattern, [*[Axis()] * len(inner), shift], is_contiguous=not inner)
                 for each, shift in zip(tenants, shifts)]
        self.settle(base, bounds, views)
        self.overlaps |= {view.variable.name: base for view in views}


FORMS: list[Callable[[Storage, list[Variable]], None]] = [
    *[Storage.plain] * 3, *[Storage.sections] * 3, *[Storage.record] * 3, *[Storage.overlapping] * 2,
    Storage.component]
