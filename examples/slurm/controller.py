#!/usr/bin/env python3
"""Gives the held Slurm jobs that opt in rack-local nodes, and moves jobs to make room for them."""

import argparse
import logging
import secrets
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from journal import Journal, Order, lock
from live_state import LiveState
from opt_in import RESERVATION_PREFIX, UnsupportedError, describe, has_opted_in
from orders import Dispatcher, is_held_by_others
from rackfit_client import Json, Rackfit, RefusedError
from slurm import CommandError, Job, Operator

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    topology: Path
    journal: Path
    rackfit: str
    apply: bool
    every: int | None
    max_moves: int
    cooldown: int
    patience: int


class Round:
    """One look at the cluster, the decisions that follow from it, and the next action for each."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.operator = Operator(is_dry=not settings.apply)
        self.journal = Journal.load(settings.journal)
        self.live = LiveState(settings.rackfit, settings.topology)

    def run(self) -> None:
        patience = self.settings.patience
        dispatcher = Dispatcher(self.live, self.journal, self.save, self.operator, patience)
        dispatcher.review()
        self.decide()
        self.save()
        dispatcher.advance()

    def save(self) -> None:
        if self.settings.apply:
            self.journal.save(self.settings.journal)

    def decide(self) -> None:
        """Writes an order for each waiting job that fits, oldest first."""
        jobs = self.live.jobs
        self.journal.withdrawn = {
            job: until
            for job, until in self.journal.withdrawn.items()
            if job in jobs and (jobs[job].state != "RUNNING" or self.is_paused(job))
        }
        ordered = {order.job for order in self.journal.orders}
        with Rackfit(self.settings.rackfit) as rackfit:
            self.load(rackfit)
            for job in filter(has_opted_in, jobs.values()):
                try:
                    if job.state == "PENDING" and job.id not in ordered:
                        self.consider(rackfit, job)
                except (CommandError, RefusedError, UnsupportedError) as cause:
                    log.info("job %s stays as it is: %s", job.id, cause)

    def is_paused(self, job: str) -> bool:
        return self.journal.withdrawn.get(job, 0) > self.live.now

    def load(self, rackfit: Rackfit) -> None:
        promised = {node for order in self.journal.orders for node in order.nodes}
        pinned = {order.job for order in self.journal.orders}
        pinned.update(filter(self.is_paused, self.journal.withdrawn))
        rackfit.call("load", cluster=self.live.for_rackfit(promised, pinned))

    def consider(self, rackfit: Rackfit, job: Job) -> None:
        wanted = describe(job)
        was_withdrawn = job.id in self.journal.withdrawn
        if not job.is_held:
            # Its node list is stale, as when one of the nodes has failed and Slurm has requeued it.
            if job.required_nodes and (was_withdrawn or job.restarts > 0):
                self.operator.hold(job)
            return
        if is_held_by_others(job, is_our_requeue=was_withdrawn):
            raise UnsupportedError("an administrator has held it")
        if job.dependency or job.eligible_at > self.live.now or self.is_paused(job.id):
            raise UnsupportedError("it may not begin yet")
        try:
            # It has not started, so no plan of this round may move it.
            placed = rackfit.call("place", job=wanted | {"movable": False}, commit=True)
            self.order(job, placed["placement"])
        except RefusedError as refusal:
            if refusal.status != "blocked" or self.journal.plan or self.settings.max_moves == 0:
                raise
            self.make_room(rackfit, job, wanted)
            self.load(rackfit)

    def make_room(self, rackfit: Rackfit, job: Job, wanted: Json) -> None:
        limits = {"moves": self.settings.max_moves, "cooldown": self.settings.cooldown}
        plan = rackfit.call("defrag", job=wanted, limits=limits, now=self.live.now)
        moved = ", ".join(move["id"] for move in plan["moves"])
        log.info("job %s fits once these move, at a cost of %d: %s", job.id, plan["cost"], moved)
        for move in plan["moves"]:
            self.order(self.live.jobs[move["id"]], move["placement"], is_planned=True)
        self.order(job, plan["placement"], is_planned=True)

    def order(self, job: Job, nodes: list[str], is_planned: bool = False) -> None:
        log.info("job %s is to run on %s", job.id, ",".join(nodes))
        self.journal.withdrawn.pop(job.id, None)
        reservation = f"{RESERVATION_PREFIX}{job.id}-{secrets.token_hex(4)}"
        is_move = job.state == "RUNNING"
        self.journal.orders.append(
            Order(
                job=job.id,
                nodes=nodes,
                restarts=job.restarts + (1 if is_move else 0),
                deadline=self.live.now + self.settings.patience,
                is_move=is_move,
                reservation=reservation if is_planned else "",
            )
        )


def count(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number below 10^9")
    return int(text)


def read_settings() -> Settings:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("topology", type=Path, help="the racks, in any format that rackfit reads")
    add("journal", type=Path, help="a file in which to keep decisions until they are carried out")
    add("--apply", action="store_true", help="change jobs; without it, only say what would be done")
    add("--every", type=count, metavar="SECONDS", help="go on for ever, and not for one round")
    add("--rackfit", default="rackfit", metavar="PROGRAM", help="default: the one on PATH")
    for flag, default, unit, meaning in (
        ("--max-moves", 8, "N", "the most jobs that a plan may move"),
        ("--cooldown", 3600, "SECONDS", "how long a job that has restarted is left alone"),
        ("--patience", 900, "SECONDS", "how long a job has to start, and waits if it does not"),
    ):
        add(flag, type=count, default=default, metavar=unit, help=f"{meaning}; default: {default}")
    settings = Settings(**vars(parser.parse_args()))
    if settings.patience == 0 or settings.every == 0:
        parser.error("--patience and --every must be at least 1")
    return settings


def main() -> int:
    settings = read_settings()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    try:
        if settings.apply:
            lock(settings.journal)
        while True:
            try:
                Round(settings).run()
            except CommandError as fault:  # Slurm may answer the next time.
                log.error("%s", fault)
                if settings.every is None:
                    return 1
            if settings.every is None:
                return 0
            time.sleep(settings.every)
    except KeyboardInterrupt:
        return 130
    except (OSError, ValueError, RefusedError) as fault:
        log.error("%s", fault)
        return 1


if __name__ == "__main__":
    sys.exit(main())
