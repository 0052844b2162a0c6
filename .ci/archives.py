"""Check that each archive named holds the tracked files that it should, and nothing else."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Named apart from git's list, because no import would miss them.
PACKAGE_DATA = {"evomark/py.typed", "evomark/_core.pyi", "evomark/report/report.html.jinja"}


def tracked(folder):
    command = ["git", "ls-files", "-z"]
    return set(subprocess.check_output(command, cwd=ROOT / folder, text=True).split("\0")[:-1])


def wheel_files(path):
    if "-cp311-abi3-" not in path.name:
        sys.exit(f"{path.name} is not for the stable ABI of Python 3.11")
    with zipfile.ZipFile(path) as archive:
        found = set(archive.namelist())
    info = "-".join(path.name.split("-")[:2]) + ".dist-info"
    metadata = ("METADATA", "RECORD", "WHEEL", "entry_points.txt", "licenses/LICENSE")
    core = "evomark/_core.pyd" if "-win" in path.name else "evomark/_core.abi3.so"
    wanted = tracked("python") | PACKAGE_DATA | {core} | {f"{info}/{it}" for it in metadata}
    return {it for it in found if not it.startswith(f"{info}/sboms/")}, wanted


def sdist_files(path):
    with tarfile.open(path) as archive:
        found = {it.name.partition("/")[2] for it in archive if it.isfile()}
    wanted = {it for it in tracked(".") if not it.startswith(".")} | {"LICENSE", "PKG-INFO"}
    return found, wanted | {f"python/{it}" for it in PACKAGE_DATA}


def main(first, *others):
    for path in map(Path, (first, *others)):
        found, wanted = (wheel_files if path.suffix == ".whl" else sdist_files)(path)
        if found != wanted:
            sys.exit(f"{path.name} lacks {sorted(wanted - found)}; stray: {sorted(found - wanted)}")
        print(f"{path.name}: {len(found)} files, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
