#!/usr/bin/env python3
"""A day in the life of a scheduler that is written in Python."""

from typing import Unpack

import rackfit
from rackfit.keywords import Job


def racks(count: int) -> rackfit.Topology:
    """Racks of four nodes: a1 to a4, b1 to b4, and so on."""
    return rackfit.Topology({name: f"{name}[1-4]" for name in "abcdefgh"[:count]})


def start(cluster: rackfit.Cluster, name: str, **job: Unpack[Job]) -> None:
    """Starts a job, and makes room for it if it is blocked."""
    if placed := rackfit.place(cluster, **job):
        cluster.commit(name, placed)
    elif plan := rackfit.plan_defrag(cluster, **job):
        print(f"{name} is {placed}")
        execution = cluster.take(plan, name)
        for step in execution.steps():
            execution.report(step, "done" if carry_out(step) else "failed")
        execution.finish()
    else:
        print(f"{name} waits: {plan}")
        return
    for role in cluster.jobs[name].roles:
        print(f"start {name} on", *role.nodes)


def carry_out(step: rackfit.Step) -> bool:
    """A real scheduler checkpoints the job here, and starts it again. Node b3 fails to."""
    nodes = step.target.nodes if step.target else []
    print(step.kind, step.job, "to", *nodes, "(failed)" if "b3" in nodes else "(done)")
    return "b3" not in nodes


def main() -> None:
    cluster = rackfit.Cluster(racks(3))
    cluster.adopt("eval", "a[1-2]", slice=2, movable=True)
    cluster.adopt("database", "b[1-2]")
    cluster.adopt("cache", "c1")
    start(cluster, "train", nodes=4, slice=4)

    # A node fails, and its job is mended inside its rack.
    for repair in cluster.repair(["c2"]).repairs:
        print(f"mend {repair.job} on", *repair.placement.nodes)
    print("down:", *cluster.health().down)

    # Two racks arrive. One is kept for its burn-in, and a gang goes on the other.
    print("added:", *cluster.carry(racks(5)).added)
    cluster.hold("burn-in", domains=["d"])
    start(cluster, "serve", roles=[{"nodes": 2, "slice": 2}, {"nodes": 1}], within="rack")

    # What a scheduler stores, to load after a restart.
    print("saved:", *sorted(rackfit.Cluster.from_state(cluster.state()).jobs))


if __name__ == "__main__":
    main()
