"""Packs what `finreason doctor --train` needs on a Linux GPU host with no network, in 64 MiB.

The host must have torch, transformers and scipy. Unpack the archive there, and run its `run.sh`.
"""

import argparse
import gzip
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import snapshot_download

import finreason
from finreason.core.settings import source_setting
from finreason.core.text import read_unpacked
from finreason.models.profiles import gpu, quick
from finreason.models.rmmanr.config import revision_of
from finreason.sources.finqa import fetch_finqa

LIMIT = 64 * 2**20
SMALL_LIBRARIES = ["beautifulsoup4", "httpx", "platformdirs", "psutil", "pydantic"]
RUN = """#!/bin/sh
cd "$(dirname "$0")"
export PYTHONPATH="$PWD/libraries" HF_HUB_CACHE="$PWD/hub" HF_HUB_OFFLINE=1
exec python3 -m finreason doctor --train --source finqa "$@"
"""


def pack(folder: Path, python: str) -> None:
    libraries = folder / "libraries"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
    install += ["--target", str(libraries), "--only-binary=:all:", "--python-version", python]
    install += [f"--platform=manylinux{tag}_x86_64" for tag in ("2014", "_2_27", "_2_28")]
    subprocess.run([*install, *SMALL_LIBRARIES], check=True)
    subprocess.run([*install, "--no-deps", "lightgbm", "narwhals"], check=True)
    source, unwanted = Path(finreason.__file__).parent, shutil.ignore_patterns("__pycache__")
    shutil.copytree(source, libraries / "finreason", ignore=unwanted)
    for encoder in (quick().rmmanr.encoder, gpu().rmmanr.encoder):
        snapshot_download(
            encoder,
            revision=revision_of(encoder),
            cache_dir=folder / "hub",
            allow_patterns=["config.json", "tokenizer*.json"],
        )
    dev = fetch_finqa(source_setting("finqa"), ["dev"])["dev"]
    (folder / "finqa").mkdir()
    (folder / "finqa" / "dev.json.gz").write_bytes(gzip.compress(read_unpacked(dev)))
    (folder / "run.sh").write_text(RUN, encoding="utf-8")
    (folder / "run.sh").chmod(0o755)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the archive to write, without its .tar.gz")
    parser.add_argument("--python", default="3.12", help="the host's version of Python")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        pack(Path(folder), arguments.python)
        archive = Path(shutil.make_archive(arguments.name, "gztar", folder))
    print(f"{archive}: {archive.stat().st_size / 2**20:.1f} MiB")
    if archive.stat().st_size > LIMIT:
        sys.exit("That is over 64 MiB.")


if __name__ == "__main__":
    main()
