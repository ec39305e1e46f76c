#!/usr/bin/env python3
"""Measures the library's routines and the stencils, and prints Markdown tables."""

from collections.abc import Iterator

from pages import Row, show
from sweeps import BENCH, Result, sweep

MACHINES: dict[str, list[str]] = {"imagine": [], "imagine-500": [], "ft64": ["--default-real-8"]}

SIZES = {"jacobi": (101, 256, 700), "gemm": (61, 256, 400), "transp": (101, 512, 1000),
         "laplace": (101, 512, 1100), "swim": (61, 256, 400)}


def share_of_limit(result: Result) -> float:
    """Of the clusters' or the host's time, or of the peak bandwidth of the SRF or the memory."""
    machine, cycles = result["machine"], result["cycles"]
    srf, memory = machine["srf"], machine["memory"]
    peak_words = memory["channels"] * memory["clock_mhz"] * 1e6 * result["seconds"]
    shares: dict[str, float] = {
        "compute": result["breakdown"]["kernel_loop"] / cycles,
        "srf_bandwidth": result["words"]["srf"] * srf["cycles_per_block"] / srf["block_words"] / cycles,
        "memory": result["words"]["memory"] / peak_words,
        "host": result["busy"]["host"] / cycles}
    return shares[result["limit"]]


def routines() -> Iterator[Row]:
    yield ["Routine", "Machine", "n", "Cycles", "GFLOPS", "Limit", "Its share", "Gain over `--direct`"]
    for name, sizes in SIZES.items():
        for machine, flags in MACHINES.items():
            for n in sizes:
                best, direct = sweep(BENCH.parent / "examples" / "routines" / f"{name}.f95", "disable",
                                     "none,direct", "--machine", machine, "--param", f"n={n}", *flags)
                gflops, gain = best["gflops"], direct["cycles"] / best["cycles"]
                yield [name, machine, str(n), f"{best['cycles']:,}", f"{gflops:.2f}", best["limit"],
                       f"{share_of_limit(best):.0%}", f"{gain:.1f}"]


def organisations() -> Iterator[Row]:
    yield ["Organisation", *(f"Cycles on `{machine}`" for machine in MACHINES)]
    for name in ("dot_product", "row_product", "scratchpad", "multi_row_product"):
        disabled = "expansion+interchange" if name == "dot_product" else "none"
        flags = [f"-D{name.upper()}", "--disable", disabled]
        results = sweep(BENCH / "organisations.F95", "machine", ",".join(MACHINES), *flags)
        yield [name, *(f"{each['cycles']:,}" for each in results)]


def stencils() -> Iterator[Row]:
    yield ["Program", "Cycles", "Memory words", "Cycles without", "Words without", "Gain"]
    for source in sorted((BENCH / "stencils").glob("*.f95")):
        best, without = sweep(source, "disable", "none,time-tiling+wavefronts")
        yield [source.stem, f"{best['cycles']:,}", f"{best['words']['memory']:,}", f"{without['cycles']:,}",
               f"{without['words']['memory']:,}", f"{without['cycles'] / best['cycles']:.1f}"]


if __name__ == "__main__":
    show(routines(), organisations(), stencils())
