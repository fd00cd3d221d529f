#!/usr/bin/env python3
"""A day in the life of a scheduler that drives `rackfit serve`: `scheduler.py [PROGRAM]`."""

import sys

from rackfit_client import Json, Rackfit, RefusedError


def racks(count: int) -> Json:
    """A cluster of racks of four nodes: a1 to a4, b1 to b4, and so on."""
    topology = [{"name": name, "nodes": f"{name}[1-4]"} for name in "abcdefgh"[:count]]
    return {"format": 1, "levels": ["rack", "node"], "topology": topology}


def start(rackfit: Rackfit, job: Json) -> None:
    """Starts a job, and makes room for it if it is blocked."""
    try:
        placed = rackfit.call("place", job=job, commit=True)
    except RefusedError as refusal:
        if refusal.status != "blocked":
            raise
        print(f"{job['id']} is {refusal}")
        placed = make_room(rackfit, job)
    for role in placed.get("roles", [placed]):
        print(f"start {job['id']} on", *role["placement"])


def make_room(rackfit: Rackfit, job: Json) -> Json:
    """Carries a plan out step by step. Until it ends, no other job can land on its nodes."""
    plan = f"room for {job['id']}"
    rackfit.call("defrag", job=job, take=plan)
    try:
        while steps := next_steps(rackfit, plan):
            for step in steps:
                outcome = carry_out(step)
                rackfit.call("report", plan=plan, kind=step["kind"], id=step["id"], outcome=outcome)
    except RefusedError:
        for stopped in rackfit.call("abandon", plan=plan)["released"]:
            print(f"requeue {stopped}")
        raise
    return rackfit.call("finish", plan=plan)


def next_steps(rackfit: Rackfit, plan: str) -> list[Json]:
    """The steps that may start, of a plan that is made again if it no longer works."""
    try:
        answer = rackfit.call("next_steps", plan=plan)
    except RefusedError as refusal:
        if refusal.status != "conflict":
            raise
        rackfit.call("replan", plan=plan)
        answer = rackfit.call("next_steps", plan=plan)
    steps: list[Json] = answer["steps"]
    return steps


def carry_out(step: Json) -> str:
    """A real scheduler checkpoints the job here, and starts it again. Node b3 fails to."""
    nodes = step.get("to", {}).get("placement", [])
    outcome = "failed" if "b3" in nodes else "done"
    print(step["kind"], step["id"], "to", *nodes, f"({outcome})")
    return outcome


def main(program: str = "rackfit") -> None:
    with Rackfit(program) as rackfit:
        running = [
            {"id": "eval", "nodes": 2, "slice": 2, "placement": "a[1-2]", "movable": True},
            {"id": "database", "nodes": 2, "placement": "b[1-2]"},
            {"id": "cache", "nodes": 1, "placement": "c1"},
        ]
        rackfit.call("load", cluster=racks(3) | {"jobs": running})
        start(rackfit, {"id": "train", "nodes": 4, "slice": 4})

        # A node fails, and its job is mended inside its rack.
        for repair in rackfit.call("repair", failed=["c2"], commit=True)["repairs"]:
            print(f"mend {repair['id']} on", *repair["placement"])
        print("down:", *rackfit.call("health")["down"])

        # Two racks arrive. One is kept for its burn-in, and a gang goes on the other.
        print("added:", *rackfit.call("carry", to=racks(5), commit=True)["added"])
        rackfit.call("hold", name="burn-in", domains=["d"])
        roles = [{"nodes": 2, "slice": 2}, {"nodes": 1}]
        start(rackfit, {"id": "serve", "roles": roles, "within": "rack"})

        # What a scheduler stores, to load after a restart.
        jobs = rackfit.call("snapshot")["cluster"]["jobs"]
        print("saved:", *sorted(job["id"] for job in jobs))


if __name__ == "__main__":
    main(*sys.argv[1:])
