"""How a job opts in to steering, as with `--comment=rackfit:slice=4,movable`."""

import re

from ...answers import Json
from .listing import SlurmJob
from .site import is_signal


def has_opted_in(job: SlurmJob) -> bool:
    comment = job.text("comment")
    return comment == "rackfit" or comment.startswith("rackfit:")


def options_of(job: SlurmJob) -> Json:
    """Raises ValueError."""
    options: Json = {}
    text = job.text("comment").partition(":")[2] if has_opted_in(job) else ""
    for option in filter(None, (each.strip() for each in text.split(","))):
        key, _, value = option.partition("=")
        if option in ("movable", "spread"):
            options[option] = True
        elif re.fullmatch(r"((slice|segment)=(?!0)|spares=|cost=)[0-9]{1,9}", option):
            options[key] = int(value)
        elif key == "signal" and is_signal(value):
            options[key] = value
        else:
            known = "slice=N, segment=N, spares=N, spread, movable, cost=N or signal=NAME"
            raise ValueError(f"{option!r} is not {known}")
    return options
