"""The package as users install it, run outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support import service
from tests.support.service import running_service, service_environment, solve_request

CHECKOUT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def files_in(folder, pattern):
    return {path.relative_to(folder).as_posix() for path in folder.glob(pattern)}


def wheel_from_git(folder):
    """What pip makes of a git URL, and then installs."""
    if not (shutil.which("git") and (CHECKOUT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    url = f"git+{CHECKOUT.as_uri()}"
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, url)
    return next(folder.glob("*.whl"))


def test_the_source_distribution_has_the_native_code_the_weights_and_the_console(tmp_path):
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", tmp_path, CHECKOUT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    for pattern in "setup.py", "native/*/*", "src/**/*.safetensors", "service/*/console/static/**/*.*":
        assert set() < files_in(CHECKOUT, pattern) <= packed


@pytest.mark.timeout(600)
def test_a_wheel_from_a_git_url_solves_serves_and_learns_a_site(tmp_path, monkeypatch):
    monkeypatch.setenv("CXXFLAGS", "-O0")  # It compiles in a fraction of the time.
    monkeypatch.delenv("PYTHONPATH", raising=False)
    # A new environment that borrows this one's libraries, but not its editable Wellworn, which a .pth file sets up.
    home = tmp_path / "venv"
    venv.create(home)
    next(home.glob("lib/*/site-packages")).joinpath("libraries.pth").write_text(sysconfig.get_path("purelib"))
    python, command = home / "bin" / "python", home / "bin" / "wellworn"
    wheel = wheel_from_git(tmp_path)
    assert files_in(CHECKOUT / "service", "*/console/static/**/*.*") <= set(zipfile.ZipFile(wheel).namelist())
    run(python, "-m", "pip", "install", "--no-deps", "--ignore-installed", wheel)
    monkeypatch.chdir(tmp_path)
    assert run(python, "-c", "import wellworn._native as native; print(native.__file__)").stdout.startswith(str(home))

    Path("day.json").write_text(json.dumps(solve_request()))
    plan = json.loads(
        run(command, "solve", "day.json", "--effort", "0", "--format", "json", env=service_environment(tmp_path)).stdout
    )
    assert (plan["solver"], plan["unassigned"]) == ("policy", [])

    monkeypatch.setattr(service, "WELLWORN", str(command))
    with running_service(tmp_path, first_start=True) as served:
        assert served.http.post("/solve", json=solve_request()).json()["routes"] == plan["routes"]
        assert len(served.http.get("/models").json()["models"]) == 2
        assert "Wellworn" in served.http.get("/").raise_for_status().text
    learn_a_site(python, command, service_environment(tmp_path))


def learn_a_site(python, command, environment):
    """In the current folder. The update needs the shipped habit policy, and the plan needs the update's."""

    def wellworn(*arguments):
        return run(command, *arguments, env=environment).stdout

    run(python, shutil.copy(CHECKOUT / "examples/make_days.py", "."), "laundry")
    assert "12 recorded" in wellworn("record", *Path("laundry/driven").iterdir(), "--site", "laundry")
    task = json.loads(wellworn("learn", "--site", "laundry", "--json"))
    assert task["state"] == "promoted", task["reason"]

    plan = json.loads(wellworn("solve", "laundry/monday.json", "--site", "laundry", "--habit-budget", "1"))
    history = plan["history"]
    assert plan["unassigned"] == []
    assert (history["days"], history["times"], history["model_version"]) == (12, "learned", task["model_version"])
    assert history["usual_legs"] > 0.8
