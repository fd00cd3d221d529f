"""The rules of a job that the library's reader cannot know: its comment's, and its segments."""

from contextlib import suppress

from ...answers import Json
from . import segments
from .listing import SlurmJob
from .opt_in import has_opted_in, options_of


def as_submitted(job: SlurmJob) -> Json:
    """For the library's reader, without what the controller has set or will replace."""
    # All the nodes of a job lie in one partition, so of several the first is taken.
    fields = job.fields | {"partition": job.partitions[0]}
    if job.is_directed:
        fields["resv_name"] = ""
    if has_opted_in(job):
        fields["required_nodes"] = ""
    with suppress(ValueError, KeyError):
        fields.setdefault("segment_size", options_of(job)["segment"])
    return fields


def guesses_for(job: SlurmJob, read: Json, block: int | None) -> list[int]:
    """Empty unless it waits, spans blocks, and nothing says what its slices are."""
    is_told = "slice" in options_of(job) or not _hides_segments(job, read)
    if not block or is_told or not job.is_pending or read["nodes"] <= block:
        return []
    return segments.guesses(read["nodes"], block)


def rules_of(job: SlurmJob, read: Json, racks: list[str], block: int | None, wrong: int) -> Json:
    """Raises ValueError.

    `racks` has the rack of each of its nodes, `block` is the size of Slurm's blocks, if any, and
    `wrong` counts the guesses at its segment that have failed.
    """
    size, known = read["nodes"], read.get("slice", 1)
    rules = options_of(job)
    rules.pop("signal", None)
    segment = rules.pop("segment", job.number("segment_size"))
    if guesses := guesses_for(job, read, block):
        known = rules["slice"] = guesses[wrong % len(guesses)]
        if known != guesses[0]:
            rules |= {"at_most": None, "within": None}  # They bind only a job without segments.
    elif block and _hides_segments(job, read) and len(set(racks)) > 1:
        known = segments.of_running(racks)
        rules.setdefault("slice", known)
    elif has_opted_in(job) and known == 1 and not segment and size <= (block or size):
        rules.setdefault("slice", size)
    if size % rules.get("slice", 1):
        raise ValueError(f"its {size} nodes are not a whole number of slices")
    if block and "slice" in rules:
        if known % rules["slice"] and rules["slice"] % known:
            raise ValueError(f"Slurm keeps each {known} of its nodes in one block")
        rules["slice"] = max(known, rules["slice"])
    if block and rules.get("spread") and size <= block and not segment:
        raise ValueError("without segments Slurm keeps it in one block, so it cannot be spread")
    return rules


def _hides_segments(job: SlurmJob, read: Json) -> bool:
    return read.get("slice", 1) == 1 and "segment_size" not in as_submitted(job)
