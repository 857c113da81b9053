"""Build steps that pyproject.toml cannot state: find the subpackages, and copy prefect.yaml."""

from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

LAYERS = ("cli", "flows", "tasks", "warehouse", "models", "rules", "core")


class BuildWithDeployments(build_py):
    """Put prefect.yaml in the wheel, so that `finreason up` needs no checkout."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            self.copy_file("prefect.yaml", str(Path(self.build_lib, "finreason", "prefect.yaml")))


layer_packages = find_packages(include=[*LAYERS, *(f"{layer}.*" for layer in LAYERS)])
setup(
    packages=["finreason", *(f"finreason.{name}" for name in layer_packages)],
    package_dir={"finreason": "api"} | {f"finreason.{layer}": layer for layer in LAYERS},
    cmdclass={"build_py": BuildWithDeployments},
)
