"""Adds one step to the build: the RVV type stub, which is generated and too large to keep in the repository."""

import subprocess
import sys

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithStub(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            subprocess.run([sys.executable, "-B", "-m", "lanescope.isa.rvv.stubs"], cwd=self.build_lib, check=True)


setup(cmdclass={"build_py": BuildWithStub})
