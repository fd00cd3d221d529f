"""What a site decides, on any host."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    apply: bool = False
    max_moves: int = 8
    max_starts: int = 1000
    """It bounds the record, which a ConfigMap limits to 1 MiB."""
    cooldown: int = 3600
    patience: int = 900
    restart: int = 600
    maintain: str | None = None
    racks: list[str] = field(default_factory=list)
    at_once: int = 1
    hook: Path | None = None
