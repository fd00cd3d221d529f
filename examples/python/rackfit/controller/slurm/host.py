"""Slurm as a host of the loop. The record is a file: the journal."""

import fcntl
import os
import time
from pathlib import Path

from ..record import Record
from .listing import Listing
from .removal import remove
from .site import Site
from .view import SlurmView


class SlurmHost:
    def __init__(self, site: Site, journal: Path | None, *, apply: bool) -> None:
        self._site = site
        self._journal = journal
        self._lock = None
        if journal and apply:
            self._lock = journal.with_name(journal.name + ".lock").open("w")
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise OSError(f"another controller is using {journal}") from None

    def is_leader(self) -> bool:
        return True

    def await_leadership(self) -> bool:
        return True

    def load(self) -> Record:
        if not self._journal or not self._journal.exists():
            return Record()
        try:
            return Record.from_text(self._journal.read_text(encoding="utf-8"))
        except ValueError as fault:
            raise ValueError(f"{self._journal} is not a journal: {fault}") from fault

    def save(self, record: Record) -> None:
        """Replaces the file atomically."""
        assert self._journal
        draft = self._journal.with_name(self._journal.name + ".new")
        with draft.open("w", encoding="utf-8") as file:
            file.write(record.to_text())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._journal)
        folder = os.open(self._journal.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def observe(self, record: Record) -> SlurmView:
        return SlurmView(Listing.fetch(), self._site, record, lambda: self.save(record))

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)

    def remove(self, *, apply: bool) -> list[str]:
        return remove(self._site, self.load(), self.save, apply=apply)

    def close(self) -> None:
        if self._lock:
            self._lock.close()
