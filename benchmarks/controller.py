"""The time from a gang's last pod to its last gate lifted. `controller.sh` runs this."""

import statistics
import time
from pathlib import Path

from control_plane import wait_until
from local_cluster import local_cluster
from machines import Machines, job

RACKS, GANG, RUNS = 128, 128, 7
PODS = "/api/v1/namespaces/default/pods"


def time_gang(machines: Machines, name: str) -> float:
    """Both moments are seen through one watch."""
    version = machines.api.get(PODS, limit=1)["metadata"]["resourceVersion"]
    machines.submit(job(name, GANG, slice_size=16, spares=1))
    last_made, released = 0.0, set()
    for event in machines.api.watch(PODS, version, 300):
        metadata = event["object"]["metadata"]
        if metadata.get("labels", {}).get("job-name") != name:
            continue
        if event["type"] == "ADDED":
            last_made = time.monotonic()
        if not event["object"]["spec"].get("schedulingGates"):
            released.add(metadata["name"])
        if len(released) == GANG:
            seconds = time.monotonic() - last_made
            wait_until(lambda: len(machines.nodes_of(name)) == GANG, f"{name} runs")
            return seconds
    raise TimeoutError(f"{name} has not been released")


def main() -> None:
    with local_cluster(RACKS) as local:
        for number in range(8):
            local.machines.run(job(f"other-{number}", GANG, slice_size=16))
        times = []
        for number in range(RUNS):
            time.sleep(3)  # For the Job controller to catch up with the last gang.
            times.append(time_gang(local.machines, f"gang-{number}"))
            print(f"{len(local.machines.pods())} pods: {times[-1]:.2f} s", flush=True)
        print(f"Median {statistics.median(times):.2f} s, longest {max(times):.2f} s")
        status = Path(f"/proc/{local.controller.pid}/status").read_text().splitlines()
        print(*(line for line in status if line.startswith(("VmHWM", "VmRSS"))), sep="\n")


if __name__ == "__main__":
    main()
