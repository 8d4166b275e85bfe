"""Packs a wheel's binary into a release archive, so that each platform is built only once."""

import argparse
import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]
FILES = ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"]
FOLDERS = ["completions", "man", "docs"]


def extract_binary(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as contents:
        [member] = [name for name in contents.namelist() if ".data/scripts/" in name]
        binary = folder / PurePosixPath(member).name
        binary.write_bytes(contents.read(member))
    binary.chmod(0o755)


def pack(target: str, wheel: Path, out: Path) -> str:
    version = wheel.name.split("-")[1]
    name = f"orderlint-{version}-{target}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        extract_binary(wheel, folder)
        for file in FILES:
            shutil.copy(ROOT / file, folder)
        for tree in FOLDERS:
            shutil.copytree(ROOT / tree, folder / tree)
        kind = "zip" if "windows" in target else "gztar"
        return shutil.make_archive(str(out.resolve() / name), kind, scratch, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", help="the Rust target that the wheel was built for")
    parser.add_argument("wheel", type=Path)
    parser.add_argument("out", type=Path, help="the folder to write the archive to")
    arguments = parser.parse_args()
    print(pack(arguments.target, arguments.wheel, arguments.out))


if __name__ == "__main__":
    main()
