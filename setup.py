"""Has CMake build the program, and puts all that it installs into the wheel."""

import os
import subprocess
import sysconfig
from pathlib import Path

from setuptools import Command, Distribution, setup

BUILD = Path("build")


class DistributionWithProgram(Distribution):  # type: ignore[misc]
    def has_data_files(self) -> bool:
        return True

    has_data = has_data_files  # which an editable install asks


class InstallProgram(Command):  # type: ignore[misc]
    """Takes the place of install_data, which both plain and editable installs run."""

    def initialize_options(self) -> None:
        self.install_dir = ""
        self.data_files: list[str] = []

    def finalize_options(self) -> None:
        self.install_dir = self.install_dir or self.get_finalized_command("install").install_data

    def get_outputs(self) -> list[str]:
        return []

    def run(self) -> None:
        if not (BUILD / "build.ninja").exists():
            subprocess.run(["cmake", "--preset", "default", "-DBUILD_TESTING=OFF",
                            "-DCMAKE_COMPILE_WARNING_AS_ERROR=OFF"], check=True)
        subprocess.run(["cmake", "--build", BUILD, "--target", "sf95c", "-j", str(os.cpu_count())],
                       check=True)
        subprocess.run(["cmake", "--install", BUILD, "--component", "program", "--prefix", self.install_dir],
                       check=True)


# The program ties the wheel to a platform, but nothing ties it to one version of Python.
setup(distclass=DistributionWithProgram, cmdclass={"install_data": InstallProgram},
      options={"bdist_wheel": {"plat_name": sysconfig.get_platform()}})
