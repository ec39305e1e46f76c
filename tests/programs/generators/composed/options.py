"""The machine and the compiler's options for one program."""

from generators.composed.bodies import Bodies
from generators.dice import Dice

# Faults hide where several resources are odd at once, which independent choices would seldom give.
LATENCIES = {f"latency.{unit}": "1 3 6 11" for unit in
             ("float_add", "multiply", "int_add", "compare", "logic", "convert", "scratchpad", "comm")}
SMALL_LRFS = {"clusters.lrf_words": "2 3 4 4 4 6", "clusters.multiplier_lrf_words": "2 4 32 32",
              "srf.cluster_buffers": "8 16 16 32 64"}
SMALL_STORE = {"microcontroller.store_instructions": "16 16 16 17 20 32", "srf.cluster_buffers": "8 16 32 64",
               "latency.comm": "1 11 11 23"}
ODD_MACHINES = [
    SMALL_LRFS, SMALL_LRFS, SMALL_STORE, SMALL_STORE,
    {"srf.cluster_buffers": "2 3 4", "srf.descriptors": "2 3 32", "microcontroller.registers": "2 4 32"},
    {"clusters.condition_registers": "1 2", "clusters.scratchpad_words": "0 1 16 256"},
    {"srf.size": "4KiB 8KiB", "srf.block_words": "1 8 32"},
]


def odd_machine(dice: Dice) -> list[str]:
    keys = dict(dice.random.sample(list(LATENCIES.items()), dice.small(0, 3)))
    keys |= dice.random.choice(ODD_MACHINES)
    return [f"--set {key}={dice.pick(*values.split())}" for key, values in keys.items()]


def compiling(dice: Dice, passes: list[str]) -> list[str]:
    off = "+".join(dice.random.sample(passes, dice.small(1, 4)))
    return [dice.pick("", *[f"--strip-size {round(2 ** dice.random.uniform(3, 9))}"] * 2,
                      *[f"--strip-strategy {dice.pick('model', 'empirical', 'long-stream')}"] * 3),
            dice.pick(*[""] * 6, "--disable inline", "--disable inline", "--disable inline+cloning"),
            dice.pick(*[""] * 10, "--direct", "--strict-fp", *[f"--disable {off}"] * 3)]


def options(bodies: Bodies, passes: list[str]) -> list[str]:
    """A host that sends quickly and computes slowly makes even short loops worth streaming."""
    host = [f"--set host.cycles_per_instruction={bodies.small(1, 6)}",
            f"--set host.cycles_per_access={bodies.pick('9', '30', '30')}"]
    flags = [*host * bodies.chance(0.9), *compiling(bodies, passes) * (not bodies.is_plain),
             *bodies.machine(), *odd_machine(bodies) * bodies.chance(bodies.odd_share)]
    return " ".join(flags).split()
