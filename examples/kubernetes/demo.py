"""A fragmented cluster, a blocked job, the moves, and the job running. `demo.sh` runs this."""

import json
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from control_plane import ControlPlane, wait_until
from machines import Machines, job, rack_of

RACKS, SIZE = 4, 18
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
        print(f"  r{rack} ", *(marks.get(f"r{rack}-{slot:02}", ".") for slot in range(1, SIZE + 1)))


def fragment(machines: Machines) -> list[str]:
    """A small movable job lands in each rack, beside a large one that then ends."""
    small = [f"eval-{letter}" for letter in "abcd"]
    for rack, name in enumerate(small):
        run_job(machines, f"old-{rack}", 12)
        run_job(machines, name, 6, movable="true")
    for rack in range(RACKS):
        for pod in machines.pods(f"old-{rack}"):
            machines.set_phase(pod, "Succeeded")
    wait_until(lambda: len(machines.pods()) == 6 * RACKS, "the large jobs have ended")
    return small


def run_job(machines: Machines, name: str, pods: int, **words: str) -> None:
    machines.submit(job(name, pods, slice_size=pods, gpus=4, **words))
    wait_until(lambda: len(machines.nodes_of(name)) == pods, f"{name} runs")


def show(plane: ControlPlane, machines: Machines, file: Path, audit: Path) -> bool:
    small = fragment(machines)
    draw(machines, "48 of 72 nodes are free, but no rack has more than 12:", set())
    seen = len(audit.read_text().splitlines())
    plane.run("kubectl", "create", f"--filename={file}")
    jobs = {it["metadata"]["name"]: it for it in machines.api.get("/apis/batch/v1/jobs")["items"]}
    sizes = {it: jobs[it]["spec"]["parallelism"] for it in jobs if it[:4] not in ("old-", "eval")}
    print(f"\nSubmitted {file.name}. The controller's decisions:")

    def has_settled() -> bool:
        nonlocal seen
        lines = [json.loads(line) for line in audit.read_text().splitlines()]
        for line in lines[seen:]:
            facts = (f"{key}={line[key]}" for key in list(line)[2:-1] if line[key])
            print(f"  {line['decision']:9}", *facts, flush=True)
        seen = len(lines)
        wanted = sizes | dict.fromkeys(small, 6)
        all_run = all(len(machines.nodes_of(name)) == size for name, size in wanted.items())
        return all_run and lines[-1]["decision"] in ("close", "spare")

    try:
        wait_until(has_settled, "every job runs", seconds=60)
    except TimeoutError:
        print("\nThe job has not started. The last decision above says why.")
        return False
    draw(machines, "The job (#) runs, beside any spares (+):", set(sizes))
    if not any("rackfit/order" in str(pod) for name in sizes for pod in machines.pods(name)):
        print(
            '\nThe stock scheduler has placed it: its pods lack the label rackfit/managed: "true".'
        )
        return False
    if file != OWN_JOB:
        return bool(sizes)
    racks = [rack_of(node) for node in machines.nodes_of("train")]
    return "make_room" in audit.read_text() and len({*racks[:16]}) == len({*racks[16:]}) == 1


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting etcd, the API server, the controller manager and the scheduler", flush=True)
    with tempfile.TemporaryDirectory() as folder, ControlPlane(Path(folder)) as plane:
        arguments, token = plane.install_chart("--set=apply=true")
        machines = Machines(plane.kubeconfig)
        machines.add_racks(RACKS, SIZE)
        plane.await_gate()
        audit = Path(folder, "audit.jsonl")
        audit.touch()
        own = (f"--kubeconfig={plane.write_kubeconfig('controller', token)}", f"--audit={audit}")
        with subprocess.Popen(["rackfit-controller", *arguments, *own, "--port=0"]) as controller:
            try:
                return 0 if show(plane, machines, Path(sys.argv[1]), audit) else 1
            finally:
                controller.terminate()


if __name__ == "__main__":
    sys.exit(main())
