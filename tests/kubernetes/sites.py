"""A cluster with controllers on it, and what the tests ask of it."""

import json
import re
import subprocess
import urllib.request
from collections import Counter
from contextlib import suppress
from functools import partial

from control_plane import wait_until
from machines import GPU, job, rack_of
from proxy import Proxy
from rackfit.controller.host import HostError

JOBS = "/apis/batch/v1/namespaces/default/jobs"
PODS = "/api/v1/namespaces/default/pods"
CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims"
VOLUMES = "/api/v1/persistentvolumes"
HOSTNAME = "kubernetes.io/hostname"
BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
REPLICA_SETS = "/apis/apps/v1/namespaces/default/replicasets"
LEASE = "/apis/coordination.k8s.io/v1/namespaces/rackfit/leases/rackfit-controller"
RECORD = "/api/v1/namespaces/rackfit/configmaps/rackfit-controller"


def is_gated(pod):
    return bool(pod["spec"].get("schedulingGates"))


def plain_pod(name, gpus=4, **spec):
    worker = {"name": "worker", "image": "none", "resources": {"limits": {GPU: gpus}}}
    return {"metadata": {"name": name}, "spec": {"containers": [worker]} | spec}


def claim_for(name, **spec):
    notes = {"pv.kubernetes.io/bind-completed": "yes"} if "volumeName" in spec else {}
    size = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
    return {"metadata": {"name": name, "annotations": notes}, "spec": size | spec}


def mounting(claim, workload):
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": claim}}
    workload["spec"]["template"]["spec"]["volumes"] = [volume]
    return workload


class Controller:
    """It runs with the chart's arguments, under the chart's account."""

    def __init__(self, site, name, flags):
        self.proxy = Proxy(site.plane)
        self.audit = site.folder / f"{name}.jsonl"
        self.log = site.folder / f"{name}.log"
        self.audit.touch()
        config = site.plane.write_kubeconfig(name, site.token, self.proxy.address)
        own = (f"--kubeconfig={config}", f"--audit={self.audit}", "--port=0", "--every=1")
        self.command = ["rackfit-controller", *site.arguments, *own, *flags]
        self.process = None

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)
        return self

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def decisions(self, kind):
        lines = map(json.loads, self.audit.read_text().splitlines())
        return [line for line in lines if line["decision"] == kind]

    def await_decision(self, kind, text=""):
        wait_until(lambda: any(text in str(it) for it in self.decisions(kind)), f"{kind}: {text}")

    def page(self, path):
        wait_until(lambda: "on port" in self.log.read_text(), "it serves its metrics")
        port = re.findall(r"on port (\d+)", self.log.read_text())[-1]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return direct.open(f"http://127.0.0.1:{port}{path}").read().decode()

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.page("/metrics"), re.MULTILINE)
        return float(found[1]) if found else 0

    def await_rounds(self):
        """So that a test can say that something has not happened."""
        name = "rackfit_observed_timestamp_seconds"
        wait_until(lambda: self.metric(name), "it has seen the cluster")
        first = self.metric(name)
        wait_until(lambda: self.metric(name) >= first + 2, "it has looked again")


class Site:
    def __init__(self, plane, machines, chart, folder):
        self.plane, self.machines, self.folder = plane, machines, folder
        self.arguments, self.token = chart
        self.api = machines.api
        self.controllers = []

    def controller(self, *flags):
        self.controllers.append(Controller(self, f"controller{len(self.controllers)}", flags))
        return self.controllers[-1]

    def start(self, name, pods, on=(), **more):
        """`on` has the only nodes that are open to it, for now."""
        closed = self.nodes().difference(on) if on else set()
        self.cordon(closed)
        self.machines.submit(job(name, pods, **({"slice_size": pods} | more)))
        nodes = self.await_running(name, pods)
        self.cordon(closed, is_closed=False)
        return nodes

    def claim(self, name, nodes):
        """A claim that is bound to a volume, which only these nodes reach."""
        terms = [
            {"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": [node]}]}
            for node in nodes
        ]
        volume = {
            "accessModes": ["ReadWriteMany"],
            "capacity": {"storage": "1Gi"},
            "local": {"path": "/data"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": terms}},
        }
        self.api.write("POST", VOLUMES, {"metadata": {"name": name}, "spec": volume})
        self.api.write("POST", CLAIMS, claim_for(name, volumeName=name))

    def cordon(self, nodes, is_closed=True):
        body = {"spec": {"unschedulable": is_closed}}
        self.api.all_of(
            [partial(self.api.write, "PATCH", f"/api/v1/nodes/{n}", body) for n in nodes]
        )
        for controller in self.controllers if is_closed and nodes else []:
            # It watches nodes and pods apart, so it might see the job before the cordons.
            fit = 'rackfit_free_slices{size="4"}'
            wait_until(lambda it=controller, fit=fit: it.metric(fit) == 0, "the cordons are seen")

    def fragment(self):
        """Seven nodes are free, but no rack is. Of the two that can be cleared, r0 costs less."""
        controller = self.controller().start()
        controller.await_rounds()
        self.start("cheap", 2, on=["r0-01", "r0-02"], movable="true")
        self.start("dear", 1, on=["r1-01"], movable="true", cost=50)
        self.start("pinned", 2, on=["r2-01", "r2-02"])
        self.await_no_orders()
        controller.stop()
        self.controllers.remove(controller)
        controller.proxy.close()
        controller.audit.unlink()
        controller.log.unlink()

    def await_running(self, name, pods):
        wait_until(lambda: len(self.machines.nodes_of(name)) == pods, f"{name} runs")
        return self.machines.nodes_of(name)

    def await_no_orders(self):
        wait_until(lambda: not self.record()["orders"], "no order is left")

    def await_event(self, text):
        def found():
            return [it for it in self.items("/api/v1/events") if text in it.get("message", "")]

        wait_until(found, f"an Event says {text}")
        return found()

    def fail(self, node):
        """As the node controller would, some minutes later."""
        self.machines.set_ready(node, is_ready=False)
        for controller in self.controllers:
            controller.await_rounds()
        for pod in self.machines.pods():
            if pod["spec"].get("nodeName") == node:
                self.machines.set_phase(pod, "Failed")

    def record(self):
        saved = self.api.find(RECORD)
        return json.loads(saved["data"]["record"]) if saved else {"orders": []}

    def items(self, path):
        return [item for page in self.api.pages(path) for item in page["items"]]

    def nodes(self):
        return {node["metadata"]["name"] for node in self.items("/api/v1/nodes")}

    def taints(self):
        return {
            node["metadata"]["name"]: taint.get("value")
            for node in self.items("/api/v1/nodes")
            for taint in node["spec"].get("taints", [])
            if taint["key"] == "rackfit/kept"
        }

    def uids(self, name):
        return [pod["metadata"]["uid"] for pod in self.machines.pods(name)]

    def failures(self, name):
        return self.api.get(f"{JOBS}/{name}")["status"].get("failed", 0)

    def delete(self, path):
        with suppress(HostError):
            self.api.write("DELETE", path, {"propagationPolicy": "Background"})

    def check_gpus(self):
        """No node has been given to pods that need more than it has, whether bound yet or not."""
        used = Counter()
        for pod in self.machines.pods():
            node = pod["spec"].get("nodeName") or pod["metadata"].get("annotations", {}).get(
                "rackfit/node"
            )
            used[node] += int(pod["spec"]["containers"][0]["resources"]["limits"].get(GPU, 0))
        del used[None]
        assert max(used.values(), default=0) <= 4, used.most_common(1)

    def clear(self):
        for controller in self.controllers:
            controller.stop()
            controller.proxy.close()
            print(controller.log.read_text(), controller.audit.read_text())  # Shown on a failure.
        self.machines.stalled.clear()
        for path in (
            JOBS,
            REPLICA_SETS,
            BUDGETS,
            RECORD,
            LEASE,
            "/api/v1/namespaces/default/events",
        ):
            self.delete(path)

        def is_empty():
            self.delete(PODS)
            return not self.items(PODS)

        wait_until(is_empty, "the pods have gone")
        self.delete("/api/v1/nodes")


def are_in_racks(nodes, size):
    return all(
        len({*map(rack_of, nodes[at : at + size])}) == 1 for at in range(0, len(nodes), size)
    )
