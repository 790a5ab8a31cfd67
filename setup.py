"""Builds the native extension. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from pybind11.setup_helpers import ParallelCompile, Pybind11Extension
from setuptools import setup

NATIVE = Path("native")
OPTIMISE = [] if "-O" in os.environ.get("CXXFLAGS", "") else ["-O3"]
# Python's own flags make signed overflow wrap, which slows the indexing in inner loops.
ARITHMETIC = ["-fno-math-errno", "-fno-trapping-math", "-fno-wrapv"]

ParallelCompile().install()
setup(
    ext_modules=[
        Pybind11Extension(
            "wellworn._native",
            sorted(map(str, NATIVE.glob("*/*.cpp"))),
            depends=sorted(map(str, NATIVE.glob("*/*.hpp"))),
            include_dirs=[str(NATIVE)],
            cxx_std=17,
            extra_compile_args=[*OPTIMISE, *ARITHMETIC, "-Wno-psabi", "-Wno-sign-compare", "-pthread"],
            extra_link_args=["-pthread"],
        )
    ]
)
