"""Slurm's commands. None uses a shell, and none is given a user's text."""

import logging
import os
import shlex
import subprocess
from collections.abc import Callable
from typing import ParamSpec

from ..host import DeclinedError, HostError

log = logging.getLogger(__name__)

# The variables by which a user's profile would filter or reshape what the commands do.
_PREFERENCES = ("SQUEUE_", "SCONTROL_", "SCANCEL_", "SLURM_JSON", "SLURM_CLUSTERS")
_TIMEOUT = 120

_Given = ParamSpec("_Given")


def query(*command: str) -> str:
    """What a command prints. Raises HostError."""
    done = _run(command)
    if done.returncode != 0:
        raise HostError(_complaint(done))
    return done.stdout


def change(*command: str) -> None:
    """Raises DeclinedError if slurmctld is there and refuses, and else HostError."""
    log.info("running: %s", shlex.join(command))
    done = _run(command)
    if done.returncode == 0:
        return
    is_lost = any(word in done.stderr for word in ("Unable to contact", "timed out", "Zero Bytes"))
    raise (HostError if is_lost or _is_down() else DeclinedError)(_complaint(done))


def scontrol(*arguments: str) -> None:
    change("scontrol", *arguments)


def tolerate(action: Callable[_Given, None], *given: _Given.args, **named: _Given.kwargs) -> None:
    """One change that Slurm refuses must not hold the others up. The next round tries it again."""
    try:
        action(*given, **named)
    except DeclinedError as fault:
        log.warning("%s", fault)


def _is_down() -> bool:
    return " is UP" not in _run(("scontrol", "ping")).stdout


def _complaint(done: subprocess.CompletedProcess[str]) -> str:
    return f"{shlex.join(done.args)}: {(done.stderr or done.stdout).strip()}"


def _run(command: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_PREFERENCES)}
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment | {"SLURM_TIME_FORMAT": "%s"},
            timeout=_TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired as fault:
        raise HostError(str(fault)) from fault
