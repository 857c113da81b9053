import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ("api", "cli", "flows", "tasks", "warehouse", "models", "rules", "core")


def test_the_wheel_holds_every_file_of_the_tree_under_one_import_name(tmp_path):
    source = tmp_path / "source"
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, source / layer, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {
        "finreason/" + path.relative_to(source).as_posix().removeprefix("api/")
        for path in source.rglob("*")
        if path.is_file()
    }
    for name in (
        "pyproject.toml",
        "setup.py",
        "MANIFEST.in",
        "prefect.yaml",
        "README.md",
        "LICENSE",
    ):
        shutil.copy(ROOT / name, source)
    # Without --wheel it goes through the source distribution, so that is checked too.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == expected | {"finreason/prefect.yaml"}
