#!/usr/bin/python3
"""Checks every link and every block of code in README.md and docs/*.md."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pages import Page
from snippets import CONTROLLER_PAGES, ControllerSession, Session, Setup, SnippetError


def faults_of(page: Page, session: Session) -> Iterator[tuple[int, str]]:
    for line, target in page.broken_links():
        yield line, f"the link to {target} leads nowhere"
    for block in page.blocks():
        try:
            session.check(block)
        except SnippetError as fault:
            yield block.line, str(fault)


def interpreter(name: str) -> Path:
    found = shutil.which(name)
    if not found:
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return Path(found).absolute()  # Following its link would leave its virtual environment.


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the rackfit program")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[2])
    parser.add_argument("--full", action="store_true", help="compile, and simulate at full size")
    parser.add_argument("--python", type=interpreter, help="one that can import rackfit")
    given = parser.parse_args()
    root = given.root.resolve()
    setup = Setup(root, given.program.resolve(), given.python, given.full)

    pages = [Page(path) for path in (root / "README.md", *sorted(root.glob("docs/*.md")))]
    faults = 0
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            kind = ControllerSession if page.path.name in CONTROLLER_PAGES else Session
            for line, fault in faults_of(page, kind(setup, Path(folder))):
                print(f"{page.path.relative_to(root)}:{line}: {fault}")
                faults += 1
    blocks = sum(len(list(page.blocks())) for page in pages)
    print(f"pages: {len(pages)}; blocks: {blocks}; faults: {faults}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
