"""A control plane with NVL72 racks, and the controller at work under the chart's account."""

import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from control_plane import ControlPlane
from machines import Machines

RACK_SIZE = 18


@dataclass(frozen=True)
class LocalCluster:
    plane: ControlPlane
    machines: Machines
    controller: subprocess.Popen[bytes]
    audit: Path


@contextmanager
def local_cluster(racks: int) -> Iterator[LocalCluster]:
    """It stops what it has started, also on SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting etcd, the API server, the controller manager and the scheduler", flush=True)
    with tempfile.TemporaryDirectory() as folder, ControlPlane(Path(folder)) as plane:
        arguments, token = plane.install_chart("--set=apply=true")
        machines = Machines(plane.kubeconfig)
        machines.add_racks(racks, RACK_SIZE)
        plane.await_gate()
        audit = Path(folder, "audit.jsonl")
        audit.touch()
        own = (f"--kubeconfig={plane.write_kubeconfig('controller', token)}", f"--audit={audit}")
        with subprocess.Popen(["rackfit-controller", *arguments, *own, "--port=0"]) as controller:
            try:
                yield LocalCluster(plane, machines, controller, audit)
            finally:
                controller.terminate()
