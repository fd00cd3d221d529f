"""The cluster as Slurm has it now, and the same as rackfit takes it."""

import json
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import slurm
from opt_in import UnsupportedError, describe, exclusion_tag, has_opted_in
from rackfit_client import Json
from slurm import Job


class LiveState:
    def __init__(self, program: str, topology: Path) -> None:
        self.now = int(time.time())
        self.jobs = slurm.read_jobs()
        self.reservations = slurm.read_reservations()
        # rackfit reads the topology in any format, and knows Slurm's words for the state of a node.
        convert = (program, "convert", str(topology.absolute()), "--with", "-")
        self._cluster: Json = json.loads(slurm.run(*convert, stdin=slurm.read_nodes()))
        self._known = {node for nodes in self._partitions() for node in nodes}
        self.out_of_service = {*self._cluster["down"], *self._cluster["cordoned"]}
        self._tenants: defaultdict[str, list[Job]] = defaultdict(list)
        for job in self.jobs.values():
            for node in job.nodes:
                self._tenants[node].append(job)

    def tenants(self, nodes: list[str]) -> set[str]:
        """The jobs that are on any of these nodes, and are not leaving."""
        jobs = (job for node in nodes for job in self._tenants[node])
        return {job.id for job in jobs if job.state != "COMPLETING"}

    def for_rackfit(self, promised: set[str], pinned: set[str]) -> Json:
        """A state in which no job may go to the `promised` nodes, and no `pinned` job may move."""
        # Slurm was asked twice, so a node is busy if either answer says so.
        busy = {node for job in self._cluster["jobs"] for node in job["placement"]}
        unclaimed = set(self._known)
        jobs = []
        for job in self.jobs.values():
            if nodes := [node for node in job.nodes if node in unclaimed]:
                unclaimed.difference_update(nodes)
                terms = {} if job.id in pinned or len(nodes) < job.size else self._terms(job)
                jobs.append({"id": job.id, "nodes": len(nodes), "placement": nodes} | terms)
        if others := sorted(busy & unclaimed):
            jobs.append({"id": "others", "nodes": len(others), "placement": others})

        tags = self._cluster.get("tags", {}) | {
            exclusion_tag(job): sorted(self._known.intersection(slurm.expand(hostlist)))
            for job, hostlist in slurm.read_exclusions().items()
            if job in self.jobs and has_opted_in(self.jobs[job])
        }
        cordoned = sorted(self._known & promised.union(self._cluster["cordoned"]))
        return self._cluster | {"jobs": jobs, "tags": tags, "cordoned": cordoned}

    def _partitions(self) -> list[list[str]]:
        tags = self._cluster.get("tags", {})
        return [nodes for tag, nodes in tags.items() if tag.startswith("partition=")]

    def _terms(self, job: Job) -> Json:
        """What a running job asked for, if moving it would free its nodes. Else it is pinned."""
        is_alone = all(len(self._tenants[node]) == 1 for node in job.nodes)
        if has_opted_in(job) and job.state == "RUNNING" and job.can_requeue and is_alone:
            last_move = {"time": job.started_at, "cost": 0} if job.restarts > 0 else None
            with suppress(UnsupportedError):
                return describe(job) | {"last_move": last_move}
        return {}
