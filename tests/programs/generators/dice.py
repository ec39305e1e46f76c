"""The random choices that all generators make."""

import random
from collections.abc import Callable

# The smallest SRF below would not hold four of modern's own blocks.
MACHINES = [*["imagine", "imagine", "ft64", "merrimac"] * 5, "modern --set srf.block_words=64"]
SETTINGS = {
    "clusters.count": "1 2 4 16 64", "clusters.adders": "1 2 5", "clusters.multipliers": "1 3",
    "clusters.dividers": "0 2", "clusters.comm_units": "2", "clusters.lrf_words": "2 3 6 32",
    "clusters.multiplier_lrf_words": "2 5", "clusters.scratchpad_words": "0 4",
    "latency.multiply": "1 7", "latency.float_add": "1 6", "latency.comm": "1 4",
    "microcontroller.store_instructions": "24 64 200", "microcontroller.registers": "3 6",
    "srf.size": "4KiB 16KiB 1MiB", "srf.cluster_buffers": "3 4 16", "srf.descriptors": "4 9",
    "srf.block_words": "8 64", "srf.buffer_blocks": "1 4", "controller.scoreboard": "1 3 64",
    "host.cycles_per_instruction": "1 9", "memory.address_generators": "1 3 8",
    "memory.address_registers": "1 3", "memory.channels": "1 3 32", "memory.clock_mhz": "37 555",
    "memory.scheduler": "in-order first-ready row-first", "memory.row_policy": "closed",
    "memory.reorder_entries": "1 8", "memory.preset": "ddr4-2400 ddr4-3200 hbm2",
    "memory.generator_words": "2 5 16", "memory.burst_bytes": "8 32 256",
    "memory.address_map": "column-bank-group-channel group-bank-channel-column",
}


class Dice:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def pick(self, *choices: str | Callable[[], str]) -> str:
        choice = self.random.choice(choices)
        return choice if isinstance(choice, str) else choice()

    def small(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def machine(self) -> list[str]:
        keys = self.random.sample(sorted(SETTINGS), self.small(0, 5))
        return ["--machine", self.pick(*MACHINES),
                self.pick("", "", "", "--strip-size 16", "--strip-size 200",
                          "--strip-strategy " + self.pick("model", "empirical", "long-stream")),
                *(f"--set {key}={self.pick(*SETTINGS[key].split())}" for key in keys)]
