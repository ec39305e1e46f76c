"""The include graph of the whole tree, folder by folder. A folder and its own subfolder count as two."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

COMPILER = ("sf95", "dc_matrix", "stream_xform", "kernel_reuse", "strip_mining", "backend")
FOLDERS = (*COMPILER, "core", "imagine_sim", "driver")
INCLUDE = re.compile(r'^#\s*include "(.+/.+)"', re.MULTILINE)

# For each folder, those that it includes, each with one line that does so.
Graph = dict[str, dict[str, str]]


def folder_of(path: Path) -> str:
    return path.parent.as_posix()


def include_graph(root: Path) -> Graph:
    graph: Graph = defaultdict(dict)
    for path in sorted(each for top in FOLDERS for each in (root / top).rglob("*")):
        if path.suffix not in (".h", ".cpp"):
            continue
        source = path.relative_to(root)
        for header in INCLUDE.findall(path.read_text()):
            user, used = folder_of(source), folder_of(Path(header))
            if user != used:
                graph[user].setdefault(used, f"{source} includes {header}")
    return graph


def circle_in(graph: Graph) -> list[str]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        folders = error.args[1]
        return [graph[user][used] for used, user in zip(folders, folders[1:])]
    return []


def is_within(folder: str, *tops: str) -> bool:
    return any(Path(folder).is_relative_to(top) for top in tops)


def crossings_in(graph: Graph) -> list[str]:
    """The compiler and the simulator share only the machine and the ISA."""
    def crosses(user: str, used: str) -> bool:
        if is_within(user, "imagine_sim"):
            return not is_within(used, "imagine_sim", "core/machine", "core/isa")
        return is_within(user, *COMPILER, "core") and is_within(used, "imagine_sim", "driver")

    return [line for user in graph for used, line in graph[user].items() if crosses(user, used)]


@pytest.fixture(scope="module")
def graph(root):
    return include_graph(root)


def test_the_graph_has_every_folder(graph):
    assert {Path(each).parts[0] for each in graph} == set(FOLDERS)


def test_includes_run_one_way(graph):
    assert circle_in(graph) == []


def test_they_do_between_the_families_of_the_mapper_with_their_subfolders(graph):
    def family(folder):
        return "/".join(Path(folder).parts[:2])

    merged = defaultdict(dict)
    for user in graph:
        for used, line in graph[user].items():
            if family(user) != family(used) and is_within(user, "stream_xform"):
                merged[family(user)][family(used)] = line
    assert circle_in(merged) == []


def test_the_compiler_and_the_simulator_keep_apart(graph):
    assert crossings_in(graph) == []


def graph_of(folder: Path, includes: dict[str, str]) -> Graph:
    for source, header in includes.items():
        (folder / source).parent.mkdir(parents=True, exist_ok=True)
        (folder / source).write_text(f'#include "{header}"\n')
    return include_graph(folder)


def test_a_circle_through_a_subfolder_is_named(folder):
    includes = {"sf95/a.cpp": "sf95/lower/b.h", "sf95/lower/b.h": "core/ir/c.h", "core/ir/c.h": "sf95/d.h"}
    assert set(circle_in(graph_of(folder, includes))) == {f"{a} includes {b}" for a, b in includes.items()}


@pytest.mark.parametrize("source, header", [("backend/plan/a.h", "imagine_sim/srf/b.h"),
                                            ("imagine_sim/srf/a.h", "backend/plan/b.h"),
                                            ("imagine_sim/a.h", "core/ir/b.h")])
def test_a_crossing_is_named(folder, source, header):
    assert crossings_in(graph_of(folder, {source: header})) == [f"{source} includes {header}"]
