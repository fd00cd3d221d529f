#!/usr/bin/python3
"""Checks every link and every block of code in README.md and docs/*.md."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pages import Page
from snippets import Session, SnippetError


def faults_of(page: Page, session: Session) -> Iterator[tuple[int, str]]:
    for line, target in page.broken_links():
        yield line, f"the link to {target} leads nowhere"
    for block in page.blocks():
        try:
            session.check(block)
        except SnippetError as fault:
            yield block.line, str(fault)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the rackfit program")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[2])
    parser.add_argument("--full", action="store_true", help="do not shorten the simulations")
    given = parser.parse_args()
    root = given.root.resolve()

    pages = [Page(path) for path in (root / "README.md", *sorted(root.glob("docs/*.md")))]
    faults = 0
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            session = Session(root, given.program.resolve(), Path(folder), is_full=given.full)
            for line, fault in faults_of(page, session):
                print(f"{page.path.relative_to(root)}:{line}: {fault}")
                faults += 1
    blocks = sum(len(list(page.blocks())) for page in pages)
    print(f"pages: {len(pages)}; blocks: {blocks}; faults: {faults}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
