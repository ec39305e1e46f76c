"""Runs sf95c, the Fortran compiler and simulator for stream processors, and gives its results to Python."""

from sf95.command import Error
from sf95.result import Kernel, Loop, Region, Result, Strip, simulate
from sf95.searching import search
from sf95.study import sweep

__all__ = ["Error", "Kernel", "Loop", "Region", "Result", "Strip", "search", "simulate", "sweep"]
