"""The pages of the manual: their blocks of code, their links and their anchors."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    text: str


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._tokens = MarkdownIt("commonmark").enable("table").parse(path.read_text("utf-8"))

    def blocks(self) -> Iterator[Block]:
        """Fenced blocks, and indented ones, which have no language."""
        for line, token in self._walk():
            if token.type in ("fence", "code_block"):
                yield Block(line, token.info.strip(), token.content)

    def anchors(self) -> set[str]:
        """Those that GitHub gives to the headings."""
        anchors = set()
        seen: Counter[str] = Counter()
        for opening, title in zip(self._tokens, self._tokens[1:], strict=False):
            if opening.type == "heading_open":
                text = "".join(part.content for part in title.children or [])
                slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
                anchors.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
                seen[slug] += 1
        return anchors

    def broken_links(self) -> Iterator[tuple[int, str]]:
        """The line and the target of each. Links to other sites are not followed."""
        for line, token in self._walk():
            target = token.attrGet("href") or token.attrGet("src")
            if target and not self._leads_somewhere(str(target)):
                yield line, str(target)

    def _leads_somewhere(self, target: str) -> bool:
        link = urlsplit(target)
        if link.scheme:
            return True
        file = self.path.parent / unquote(link.path) if link.path else self.path
        if not link.fragment or not file.exists():
            return file.exists()
        return file.suffix == ".md" and unquote(link.fragment) in Page(file).anchors()

    def _walk(self) -> Iterator[tuple[int, Token]]:
        """Each token, with the first line of its block, paragraph or row."""
        line = 1
        for token in self._tokens:
            if token.map:
                line = token.map[0] + 1
            for each in (token, *(token.children or [])):
                yield line, each
