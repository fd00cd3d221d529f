"""Places, mends and defragments the jobs of a cluster. It only reports, unless told to apply."""

import argparse
import logging
import os
import signal
import sys
from contextlib import ExitStack, closing
from dataclasses import fields
from pathlib import Path

from .._core import version
from .audit import Audit
from .host import Host, HostError
from .loop import Loop
from .metrics import Metrics
from .settings import Settings

log = logging.getLogger(__name__)

_STALL = 600  # Seconds. A round that waits for a slow host takes minutes at most.


def count(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number below 10^9")
    return int(text)


def positive(text: str) -> int:
    if count(text) == 0:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def program(text: str) -> Path:
    if not (Path(text).is_file() and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a file that can be run")
    return Path(text).absolute()


def _shared_flags() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("--apply", action="store_true", help="change the cluster; without it, only report")
    add("--once", action="store_true", help="run one round")
    add("--remove", action="store_true", help="undo all that the controller has done, and end")
    for flag, kind, unit, default, meaning in (
        ("--every", positive, "SECONDS", 10, "the longest time between rounds"),
        ("--max-moves", count, "N", Settings.max_moves, "the most jobs moved for one job"),
        ("--max-starts", positive, "N", Settings.max_starts, "the most jobs that start at once"),
        ("--cooldown", count, "SECONDS", Settings.cooldown, "how long a moved job is left alone"),
        ("--patience", positive, "SECONDS", Settings.patience, "how long a job has to start"),
        ("--restart", count, "SECONDS", Settings.restart, "what a move loses a job"),
        ("--at-once", positive, "N", Settings.at_once, "the racks in a wave of maintenance"),
        ("--port", count, "N", 9472, "that of /metrics and /healthz; 0 for any"),
    ):
        add(flag, type=kind, metavar=unit, default=default, help=f"{meaning} (default {default})")
    add("--address", default="127.0.0.1", help="where they listen (default 127.0.0.1)")
    add("--audit", type=Path, metavar="FILE", help="add decisions to it, not to standard output")
    add("--maintain", metavar="NAME", help="empty every rack in turn, once for this name")
    add("--rack", dest="racks", action="append", default=[], metavar="DOMAIN", help="only these")
    add("--hook", type=program, metavar="PROGRAM", help="the work on a rack: PROGRAM RACK NODE...")
    return parser


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rackfit-controller", description=__doc__)
    parser.add_argument("--version", action="version", version=f"rackfit-controller {version}")
    hosts = parser.add_subparsers(dest="host", required=True)
    shared = [_shared_flags()]

    add = hosts.add_parser("kubernetes", parents=shared, help="for pods that opt in").add_argument
    add(
        "--kubeconfig", type=Path, metavar="FILE", help="by default the pod's account, or kubectl's"
    )
    add("--namespace", default="rackfit", help="that of its Lease and record (default rackfit)")
    add("--levels", metavar="KEY,...", help="the labels that are levels, widest first")
    add("--topology", metavar="NAME", help="which of Kueue's topologies gives them")
    add("--lease", type=positive, default=15, metavar="SECONDS", help="its length (default 15)")

    add = hosts.add_parser("slurm", parents=shared, help="beside slurmctld").add_argument
    add("--journal", type=Path, metavar="FILE", help="where it keeps its record; --apply needs it")
    add("--rules", type=Path, metavar="FILE", help="the site's rules on what is movable")
    add("--topology-file", type=Path, metavar="FILE", help="in place of `scontrol show topology`")
    add("--topology", metavar="NAME", help="which of several topologies to serve")
    add("--signal", default="USR1", help="the call to checkpoint, as [B:]NAME (default USR1)")
    add("--grace", type=count, default=120, metavar="SECONDS", help="the time for it (default 120)")
    return parser


def _open_host(given: argparse.Namespace) -> Host:
    """Each host's libraries are imported only if it is chosen."""
    if given.host == "slurm":
        from .slurm.host import SlurmHost
        from .slurm.site import Site

        site = Site(**{each.name: getattr(given, each.name) for each in fields(Site)})
        return SlurmHost(site, given.journal, apply=given.apply)

    from .kubernetes.api import Api
    from .kubernetes.host import KubernetesHost

    options = {"topology": given.topology, "levels": given.levels and given.levels.split(",")}
    lease = given.lease if given.apply else None
    return KubernetesHost(Api(given.kubeconfig), given.namespace, options, lease)


def _run(given: argparse.Namespace) -> None:
    with ExitStack() as stack:
        host = stack.enter_context(closing(_open_host(given)))
        if (given.once or given.remove) and not host.await_leadership():
            raise HostError("another controller is at work: stop it first")
        if given.remove:
            for line in host.remove(apply=given.apply):
                print(line if given.apply else f"would {line}")
            return
        output = stack.enter_context(given.audit.open("a")) if given.audit else sys.stdout
        settings = Settings(**{each.name: getattr(given, each.name) for each in fields(Settings)})
        metrics = Metrics(stall=_STALL + given.every)
        loop = Loop(host, settings, Audit(output, applied=given.apply), metrics)
        if given.once:
            loop.run_once()
            return
        log.info("metrics and health are on port %d", metrics.serve(given.address, given.port))
        loop.run(given.every)


def main() -> int:
    parser = make_parser()
    given = parser.parse_args()
    if bool(given.maintain) != bool(given.hook) or (given.racks and not given.maintain):
        parser.error("--maintain and --hook go together, and --rack needs them")
    if given.host == "slurm" and given.apply and not given.journal:
        parser.error("--apply needs --journal")
    if given.port > 65535:
        parser.error("--port: it must be below 65536")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run(given)
    except KeyboardInterrupt:
        return 0
    except (HostError, OSError, ValueError) as fault:
        log.error("%s", fault)
        return 1
    return 0
