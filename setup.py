"""Has CMake build the program, and puts all that it installs into the wheel."""

import os
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.install import install

BUILD = Path("build")


class NativeDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


class InstallWithProgram(install):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        if not (BUILD / "build.ninja").exists():
            subprocess.run(["cmake", "--preset", "default", "-DBUILD_TESTING=OFF",
                            "-DCMAKE_COMPILE_WARNING_AS_ERROR=OFF"], check=True)
        subprocess.run(["cmake", "--build", BUILD, "--target", "sf95c", "-j", str(os.cpu_count())],
                       check=True)
        subprocess.run(["cmake", "--install", BUILD, "--component", "program", "--prefix", self.install_data],
                       check=True)


setup(distclass=NativeDistribution, cmdclass={"install": InstallWithProgram})
