"""A fragmented cluster, a blocked job, the moves, and the job running. `demo.sh` runs this."""

import json
import sys
from pathlib import Path

from control_plane import ControlPlane, wait_until
from local_cluster import RACK_SIZE, local_cluster
from machines import Machines, job, rack_of
from rackfit.answers import Json

RACKS = 4
OWN_JOB = Path(__file__).resolve().with_name("train.yaml")


def draw(machines: Machines, title: str, large: set[str]) -> None:
    marks = {}
    for pod in machines.pods():
        name = pod["metadata"].get("labels", {}).get("job-name", "")
        marks[pod["spec"].get("nodeName")] = "#" if name in large else name[-1:]
    for node in machines.api.get("/api/v1/nodes")["items"]:
        if node["spec"].get("taints"):
            marks.setdefault(node["metadata"]["name"], "+")
    print(f"\n{title}")
    for rack in range(RACKS):
        nodes = (f"r{rack}-{slot + 1:02}" for slot in range(RACK_SIZE))
        print(f"  r{rack} ", *(marks.get(node, ".") for node in nodes))


def describe(line: Json) -> str:
    """A line of the audit log."""
    moves = (f"\n    move {name} to {nodes}" for name, nodes in line.get("moves", {}).items())
    return f"  {line['decision']} {line['job']}: {line.get('nodes') or line['reason']}" + "".join(
        moves
    )


def fragment(machines: Machines) -> list[str]:
    """A small movable job lands in each rack, beside a large one that then ends."""
    small = [f"eval-{letter}" for letter in "abcd"]
    for rack, name in enumerate(small):
        machines.run(job(f"old-{rack}", 12, slice_size=12))
        machines.run(job(name, 6, slice_size=6, movable="true"))
    for rack in range(RACKS):
        for pod in machines.pods(f"old-{rack}"):
            machines.set_phase(pod, "Succeeded")
    wait_until(lambda: len(machines.pods()) == 6 * RACKS, "the large jobs have ended")
    return small


def job_sizes(machines: Machines) -> dict[str, int]:
    jobs = machines.api.get("/apis/batch/v1/jobs")["items"]
    return {each["metadata"]["name"]: each["spec"]["parallelism"] for each in jobs}


def show(plane: ControlPlane, machines: Machines, file: Path, audit: Path) -> bool:
    small = fragment(machines)
    draw(machines, "48 of 72 nodes are free, but no rack has more than 12:", set())
    seen = len(audit.read_text().splitlines())
    ours = job_sizes(machines)
    plane.run("kubectl", "create", f"--filename={file}")
    sizes = {name: size for name, size in job_sizes(machines).items() if name not in ours}
    if not sizes:
        raise OSError(f"{file} has no Job, which is the only kind that the demo runs")
    print(f"\nSubmitted {file.name}. The controller's decisions:")

    def has_settled() -> bool:
        nonlocal seen
        lines = [json.loads(line) for line in audit.read_text().splitlines()]
        for line in lines[seen:]:
            reason = line.get("reason", "")
            if line["decision"] != "close" and not reason.startswith("not all"):
                print(describe(line), flush=True)
            if line["decision"] == "withdraw" or reason.startswith(("invalid", "impossible")):
                raise OSError("\nThe job cannot start, for the last reason above.")
        seen = len(lines)
        wanted = sizes | dict.fromkeys(small, 6)
        all_run = all(len(machines.nodes_of(name)) == size for name, size in wanted.items())
        return all_run and lines[-1]["decision"] in ("close", "spare")

    try:
        wait_until(has_settled, "every job runs")
    except TimeoutError:
        print("\nThe job has not started within two minutes.")
        return False
    draw(machines, "The job (#) runs, beside any spares (+):", set(sizes))
    if not any("rackfit/order" in str(pod) for name in sizes for pod in machines.pods(name)):
        print(
            '\nThe stock scheduler has placed it: its pods lack the label rackfit/managed: "true".'
        )
        return False
    if file != OWN_JOB:
        return True
    racks = [rack_of(node) for node in machines.nodes_of("train")]
    return "make_room" in audit.read_text() and len({*racks[:16]}) == len({*racks[16:]}) == 1


if __name__ == "__main__":
    try:
        with local_cluster(RACKS) as local:
            sys.exit(0 if show(local.plane, local.machines, Path(sys.argv[1]), local.audit) else 1)
    except OSError as fault:
        sys.exit(str(fault))
    except KeyboardInterrupt:
        sys.exit(130)
