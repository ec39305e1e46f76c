"""Each way of installing gives a program that runs the examples away from the checkout."""

import gzip
import os
import platform
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

USE = "import sf95, sys; print(sf95.__file__, sf95.simulate(sys.argv[1], param={'n': 400}).output)"


def run(*command, **more):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def build(sf95c):
    return Path(sf95c.path).parent


def check_installed(prefix, sf95c, root, python=sys.executable, modules="lib/python3/dist-packages"):
    examples = prefix / "share" / "sf95c" / "examples"
    for name in ("solve.f95", "saxpy.stream"):  # the first uses the library
        printed = run(prefix / "bin" / "sf95c", examples / name, "--simulate", "--machine", "ft64", "--html",
                      "a.html", env={})
        assert printed == sf95c(root / "examples" / name, "--simulate", "--machine", "ft64").stdout != ""
    environment = {"PATH": str(prefix / "bin"), "PYTHONPATH": str(prefix / modules)}
    module, value = run(python, "-B", "-c", USE, examples / "loops.f95", env=environment).split()
    assert Path(module).is_relative_to(prefix) and value == "0.6991"
    assert Path(module).with_name("py.typed").exists() and os.access(examples / "strip_size.py", os.X_OK)
    page = next((prefix / "share" / "man" / "man1").iterdir()).read_bytes()
    assert rb"\-\-measure\-count" in (page if page.startswith(b".") else gzip.decompress(page))


def test_cmake_installs_to_a_prefix(sf95c, root, build, folder):
    run("cmake", "--install", build, "--prefix", folder / "prefix")
    check_installed(folder / "prefix", sf95c, root)


def test_cpack_makes_a_debian_package(sf95c, root, build, folder):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    package = next(folder.glob("sf95c_*.deb"))
    assert "libisl" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, "tree")
    check_installed(folder / "tree" / "usr", sf95c, root)


def make_wheel(source):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index", source)
    return next(Path.cwd().glob("*.whl"))


def test_a_wheel_has_the_program(sf95c, root, folder):
    wheel = make_wheel(root)
    assert wheel.name.endswith(f"-py3-none-linux_{platform.machine()}.whl")
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--no-deps", "--no-index", wheel)
    check_installed(folder / "venv", sf95c, root, folder / "venv" / "bin" / "python", "")


def test_an_editable_install_has_the_program(sf95c, root, folder):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    run("venv/bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index",
        "--editable", root)
    assert run("venv/bin/sf95c", "--version") == sf95c("--version").stdout
    printed = run("venv/bin/python", "-B", "-c", USE, root / "examples" / "loops.f95", env={})
    assert printed.split() == [str(root / "python" / "sf95" / "__init__.py"), "0.6991"]


def test_the_source_distribution_has_all_that_the_build_reads(root, folder):
    """Ninja's dry run misses no input but the headers, and compiles nothing."""
    make = "import sys; from setuptools import build_meta; build_meta.build_sdist(sys.argv[1])"
    run(sys.executable, "-B", "-c", make, folder, cwd=root)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall("unpacked")
    source = next(Path("unpacked").iterdir())
    run("cmake", "--preset", "default", "-DBUILD_TESTING=OFF", "-DCMAKE_SUPPRESS_REGENERATION=ON", cwd=source)
    assert "Linking CXX executable sf95c" in run("ninja", "-C", source / "build", "-n", "sf95c")
    headers = [each.relative_to(root) for library in root.glob("*/CMakeLists.txt")
               for each in library.parent.rglob("*.h")]
    assert headers and [each for each in headers if not (source / each).exists()] == []


def test_the_module_has_a_wheel_of_its_own_and_all_have_one_version(sf95c, root):
    version = sf95c("--version").stdout.split()[1].split("+")[0]
    wheel = make_wheel(root / "python")
    assert wheel.name == f"sf95-{version}-py3-none-any.whl"
    assert {"sf95/study.py", "sf95/py.typed"} <= set(zipfile.ZipFile(wheel).namelist())
    assert f'version = "{version}"' in (root / "pyproject.toml").read_text()
