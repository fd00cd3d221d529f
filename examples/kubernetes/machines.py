"""Made-up GPU nodes, and the part of their kubelets: pods are said to run, and nothing does."""

import threading
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from control_plane import wait_until
from rackfit.answers import Json
from rackfit.controller.host import HostError
from rackfit.controller.kubernetes.api import Api
from rackfit.controller.kubernetes.cache import Cache
from rackfit.controller.kubernetes.kinds import POD

CLIQUE = "nvidia.com/gpu.clique"
GPU = "nvidia.com/gpu"


def rack_of(node: str) -> str:
    return node.partition("-")[0]


def job(name: str, pods: int, *, slice_size: int = 0, gpus: int = 4, **words: object) -> Json:
    """An indexed Job that opts in. The words are annotations, such as movable="true"."""
    notes = {f"rackfit/{word}": str(value) for word, value in words.items()}
    if slice_size:
        notes["kueue.x-k8s.io/podset-slice-required-topology"] = CLIQUE
        notes["kueue.x-k8s.io/podset-slice-size"] = str(slice_size)
    worker = {"name": "worker", "image": "none", "resources": {"limits": {GPU: gpus}}}
    template = {
        "metadata": {"labels": {"rackfit/managed": "true"}, "annotations": notes},
        "spec": {"restartPolicy": "Never", "containers": [worker]},
    }
    size = {"parallelism": pods, "completions": pods, "completionMode": "Indexed"}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name},
        "spec": size | {"template": template},
    }


class Machines:
    """Node 3 of rack 0 is r0-03."""

    def __init__(self, kubeconfig: Path) -> None:
        self.api = Api(kubeconfig)
        self.api.time_to_act = lambda: 60
        self.stalled: set[str] = set()
        """The nodes on which pods neither start nor finish terminating."""
        self._changed = threading.Event()
        self._pods = Cache(self.api, POD, self._changed)
        self._pods.has_tried.wait()
        threading.Thread(target=self._play_kubelets, daemon=True).start()

    def add_racks(self, racks: int, size: int) -> None:
        nodes = [(rack, slot) for rack in range(racks) for slot in range(1, size + 1)]
        self.api.all_of([partial(self._add_node, *node) for node in nodes])

    def set_ready(self, node: str, *, is_ready: bool) -> None:
        condition = {"type": "Ready", "status": str(is_ready)}
        self.api.write(
            "PATCH", f"/api/v1/nodes/{node}/status", {"status": {"conditions": [condition]}}
        )

    def submit(self, batch_job: Json) -> Json:
        return self.api.write("POST", "/apis/batch/v1/namespaces/default/jobs", batch_job)

    def run(self, batch_job: Json) -> None:
        name, size = batch_job["metadata"]["name"], batch_job["spec"]["parallelism"]
        self.submit(batch_job)
        wait_until(lambda: len(self.nodes_of(name)) == size, f"{name} runs")

    def pods(self, name: str | None = None) -> list[Json]:
        """Those that have not ended, of one Job or of all, in the order of their indexes."""
        live = (it for it in self._pods.items() if it["status"]["phase"] in ("Pending", "Running"))
        labelled = [(pod, pod["metadata"].get("labels", {})) for pod in live]
        own = [each for each in labelled if name in (None, each[1].get("job-name"))]
        own.sort(key=lambda each: int(each[1].get("batch.kubernetes.io/job-completion-index", 0)))
        return [pod for pod, _ in own]

    def nodes_of(self, name: str) -> list[str]:
        """Those on which the Job's pods run."""
        running = (pod for pod in self.pods(name) if pod["status"]["phase"] == "Running")
        return [
            it["spec"]["nodeName"] for it in running if "deletionTimestamp" not in it["metadata"]
        ]

    def set_phase(self, pod: Json, phase: str) -> None:
        ready = {"type": "Ready", "status": str(phase == "Running")}
        start = pod["status"].get("startTime", datetime.now(UTC).isoformat(timespec="seconds"))
        status = {"phase": phase, "conditions": [ready], "startTime": start}
        same = {"uid": pod["metadata"]["uid"]}
        self.api.write(
            "PATCH", f"{self._pods.path_of(pod)}/status", {"metadata": same, "status": status}
        )

    def _add_node(self, rack: int, slot: int) -> None:
        name = f"r{rack}-{slot:02}"
        has = {"cpu": "144", "memory": "960Gi", "pods": "110", GPU: "4"}
        labels = {
            "kubernetes.io/hostname": name,
            "nvidia.com/gpu.product": "NVIDIA-GB200",
            CLIQUE: f"fabric{rack // 16}.{rack}",
        }
        status = {"capacity": has, "conditions": [{"type": "Ready", "status": "True"}]}
        node = {"metadata": {"name": name, "labels": labels}, "status": status}
        self.api.write("POST", "/api/v1/nodes", node)

    def _play_kubelets(self) -> None:
        while True:
            self._changed.wait(0.5)
            self._changed.clear()
            with suppress(HostError):  # A pod may have gone meanwhile.
                bound = (pod for pod in self._pods.items() if "nodeName" in pod["spec"])
                own = (pod for pod in bound if pod["spec"]["nodeName"] not in self.stalled)
                self.api.all_of([partial(self._tend, pod) for pod in own if _needs_tending(pod)])

    def _tend(self, pod: Json) -> None:
        if "deletionTimestamp" not in pod["metadata"]:
            self.set_phase(pod, "Running")
            return
        if pod["status"]["phase"] in ("Pending", "Running"):
            self.set_phase(pod, "Failed")
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
        self.api.write("DELETE", self._pods.path_of(pod), options)


def _needs_tending(pod: Json) -> bool:
    return bool(pod["status"]["phase"] == "Pending" or "deletionTimestamp" in pod["metadata"])
