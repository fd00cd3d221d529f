"""The cluster's objects at one moment, and every change that the controller makes to one."""

import json
from functools import partial

from ...answers import Json
from ...cluster import Text
from ..host import DeclinedError
from .api import Api, ApiError
from .cache import Cache, key_of
from .kinds import JOB, JOB_SET, NODE, POD, Kind
from .pods import STOPPED, TAINT, annotation, is_suspended, owner_of

_TRACKING = "batch.kubernetes.io/job-tracking"
_JOB_SET_NAME = "jobset.sigs.k8s.io/jobset-name"


class Objects:
    def __init__(self, api: Api, caches: dict[Kind, Cache]) -> None:
        self.api = api
        self._caches = caches
        self._items = {kind: cache.items() for kind, cache in caches.items()}
        self.pods = {key_of(pod): pod for pod in self._items[POD]}
        self._owners = {it["metadata"]["uid"]: it for it in self._items[JOB] + self._items[JOB_SET]}
        self._nodes = self._items[NODE]
        self.node_names = {node["metadata"]["name"] for node in self._nodes}

    def listing(self) -> Text:
        """For the reader, without the controller's taints: the record says what is kept."""
        nodes = [node | {"spec": node["spec"] | {"taints": _others(node)}} for node in self._nodes]
        every = self._items | {NODE: nodes}
        lists = [{"kind": f"{kind.name}List", "items": items} for kind, items in every.items()]
        return Text(json.dumps({"kind": "List", "items": lists}), "the cluster")

    @property
    def taints(self) -> dict[str, str]:
        """The purpose for which each node is kept."""
        return {
            node["metadata"]["name"]: taint.get("value", "")
            for node in self._nodes
            for taint in node["spec"].get("taints", [])
            if taint["key"] == TAINT
        }

    def set_taints(self, wanted: dict[str, str]) -> None:
        present, changes = self.taints, []
        for node in self._nodes:
            name = node["metadata"]["name"]
            if wanted.get(name) != present.get(name):
                own = {"key": TAINT, "value": wanted.get(name), "effect": "NoSchedule"}
                taints = _others(node) + ([own] if name in wanted else [])
                changes.append((node, {"spec": {"taints": taints or None}}))
        self.patch_all(NODE, changes)

    def patch_all(self, kind: Kind, changes: list[tuple[Json, Json]]) -> None:
        try:
            self.api.all_of([partial(self._caches[kind].patch, *change) for change in changes])
        except ApiError as fault:
            if kind == NODE or fault.status not in (400, 403, 422):
                raise
            raise DeclinedError(fault.message) from fault

    def workload_of(self, pod: Json) -> Json | None:
        """The JobSet, or else the Job, that can be suspended for it."""
        job = self._owners.get(owner_of(pod).get("uid"))
        return job and self._owners.get(owner_of(job).get("uid"), job)

    def is_stopped(self, pod: Json) -> bool:
        workload = self.workload_of(pod)
        return bool(workload and annotation(workload, STOPPED) and is_suspended(workload))

    def suspend(self, pods: list[Json]) -> list[Json]:
        """A suspended Job counts no failure. Returns the pods that have no Job."""
        workloads = {id(it): it for it in map(self.workload_of, pods) if it}
        for workload in workloads.values():
            if is_suspended(workload):
                continue
            if annotation(workload, STOPPED):
                self.resume(workload)
                raise DeclinedError(f"somebody else has resumed {key_of(workload)}")
            self._set_suspended(workload, True)
        return [pod for pod in pods if not self.workload_of(pod)]

    @property
    def stopped(self) -> list[Json]:
        """The workloads that the controller has suspended."""
        return [it for it in self._owners.values() if annotation(it, STOPPED)]

    def will_make_pods(self, key: str) -> bool:
        """Whether a workload of this name is between two runs, as when it backs off."""
        return any(
            key_of(it) == key
            and "deletionTimestamp" not in it["metadata"]
            and (not is_suspended(it) or annotation(it, STOPPED))
            and not any(end["status"] == "True" for end in it["status"]["conditions"])
            and not self.pods_of(it, "Succeeded")
            for it in self._owners.values()
        )

    def pods_of(self, workload: Json, *phases: str) -> list[Json]:
        """A JobSet's may have outlived their Job."""
        own = workload["metadata"]
        return [
            pod
            for pod in self.pods.values()
            if pod["status"].get("phase") in phases
            and pod["metadata"]["namespace"] == own["namespace"]
            and (
                pod["metadata"].get("labels", {}).get(_JOB_SET_NAME) == own["name"]
                if workload["kind"] == JOB_SET.name
                else owner_of(pod).get("uid") == own["uid"]
            )
        ]

    def resume(self, workload: Json) -> None:
        self._set_suspended(workload, False)

    def evict(self, pod: Json) -> None:
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "deleteOptions": _only_this(pod)}
        metadata = {"metadata": {"name": pod["metadata"]["name"]}}
        self._remove("POST", self._caches[POD].path_of(pod) + "/eviction", eviction | metadata)

    def delete_unstarted(self, pod: Json) -> None:
        """Its Job does not count a pod that it no longer tracks, as when it deletes one itself."""
        finalizers = pod["metadata"].get("finalizers", [])
        if _TRACKING in finalizers:
            rest = [each for each in finalizers if each != _TRACKING]
            self.patch_all(POD, [(pod, {"metadata": {"finalizers": rest}})])
        else:
            self._remove("DELETE", self._caches[POD].path_of(pod), _only_this(pod))

    def _set_suspended(self, workload: Json, suspend: bool) -> None:
        mark = {"annotations": {STOPPED: "true" if suspend else None}}
        change = {"metadata": mark, "spec": {"suspend": suspend}}
        self.patch_all(JOB if workload["kind"] == JOB.name else JOB_SET, [(workload, change)])

    def _remove(self, method: str, path: str, body: Json) -> None:
        try:
            self.api.write(method, path, body)
        except ApiError as fault:
            if "DisruptionBudget" in fault.causes or fault.status in (400, 403, 422, 500):
                raise DeclinedError(fault.message) from fault
            if fault.status not in (404, 409):
                raise


def _others(node: Json) -> list[Json]:
    return [taint for taint in node["spec"].get("taints", []) if taint["key"] != TAINT]


def _only_this(pod: Json) -> Json:
    """Another pod may have its name by now."""
    return {"preconditions": {"uid": pod["metadata"]["uid"]}}
