import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

import finreason
from finreason.cli.app import app

ROOT = Path(__file__).parents[1]
FOLDERS = ("finreason", "flows", "tasks", "warehouse", "models", "rules")


def test_the_command_names_its_release():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"finreason {finreason.__version__}\n"


def test_the_wheel_holds_every_file_of_the_tree_under_one_import_name(tmp_path):
    source = tmp_path / "source"
    for name in FOLDERS:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, source / name, symlinks=True, ignore=ignore)
    expected = {
        "finreason/" + path.relative_to(source).as_posix().removeprefix("finreason/")
        for path in source.rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "prefect.yaml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    # Without --wheel it goes through the source distribution, so that is checked too.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob(f"finreason-{finreason.__version__}-*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == expected | {"finreason/prefect.yaml"}


@pytest.mark.e2e
def test_installed_from_a_git_url_it_runs_outside_the_checkout(tmp_path):
    """It installs the last commit, and borrows this environment's dependencies."""
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--target", site, f"git+{ROOT.as_uri()}"], check=True)
    script = f"""
from finreason.cli import app
assert app.__file__.startswith({str(site)!r})
app.main()
"""
    result = subprocess.run(
        [sys.executable, "-c", script, "run", "--profile", "smoke", "--dataset", "sample"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert "Arithmetic accuracy" in result.stdout, result.stderr
