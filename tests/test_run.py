"""`./run`, with this checkout's `setup.py`, on a project whose native code is one line."""

import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
PROJECT = """
[project]
name = "scratch"
version = "1"
scripts = { wellworn = "builtins:print" }
[tool.setuptools]
packages = ["wellworn"]
"""


def test_a_failed_build_stops_with_its_cause_and_the_next_run_builds_again(tmp_path):
    for name in "run", "setup.py":
        shutil.copy(CHECKOUT / name, tmp_path)
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    (tmp_path / "wellworn").mkdir()
    (tmp_path / "native" / "bindings").mkdir(parents=True)
    (tmp_path / "native" / "bindings" / "module.cpp").write_text("int answer = ANSWER;\n")
    # An environment that borrows this one's libraries, so that nothing is downloaded.
    home = tmp_path / ".venv"
    venv.create(home)
    next(home.glob("lib/*/site-packages")).joinpath("libraries.pth").write_text(sysconfig.get_path("purelib"))
    (home / "bin" / "pip").touch(mode=0o755)

    def run(flags):
        offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # For pip, this 0 turns isolation off.
        environment = os.environ | offline | {"CXXFLAGS": flags}
        return subprocess.run([tmp_path / "run", "--help"], env=environment, capture_output=True, text=True)

    failed = run("")
    assert failed.returncode != 0
    assert "ANSWER" in failed.stderr
    assert "C++17 compiler" in failed.stderr

    mended = run("-DANSWER=42")
    assert mended.returncode == 0, mended.stderr
    assert list((tmp_path / "wellworn").glob("_native*.so"))
    assert run("").stderr == ""
