"""Kubernetes as a host of the loop. The record is a ConfigMap, beside the Lease."""

import threading
import time

from ...answers import Json
from ..record import Record
from .api import Api
from .cache import Cache, key_of
from .events import Events
from .kinds import KINDS, POD, Kind
from .lease import NAME, Lease
from .objects import Objects
from .pods import NODE, ORDER, RANK, annotation, is_gated, without_gate
from .view import KubernetesView

_GATHER = 0.05  # Seconds. Changes come in bursts, and one round can take them all.


class KubernetesHost:
    def __init__(self, api: Api, namespace: str, options: Json, lease: int | None) -> None:
        """`options` are for the reader. With no `lease` it writes nothing, and needs no leader."""
        self._api = api
        self._options = options
        self._folder = f"/api/v1/namespaces/{namespace}/configmaps"
        self._path = f"{self._folder}/{NAME}"
        self._version: str | None = None
        self._changed = threading.Event()
        self._caches: dict[Kind, Cache] = {}
        self._events = Events(api)
        self._lease = None if lease is None else Lease(api, namespace, lease, self._changed)
        if self._lease:
            api.time_to_act = self._lease.time_to_act

    def is_leader(self) -> bool:
        return self._lease is None or self._lease.time_to_act() > 0

    def await_leadership(self) -> bool:
        deadline = time.monotonic() + (2 * self._lease.seconds if self._lease else 0)
        while not self.is_leader() and time.monotonic() < deadline:
            time.sleep(0.1)
        return self.is_leader()

    def load(self) -> Record:
        saved = self._api.find(self._path)
        self._version = saved["metadata"]["resourceVersion"] if saved else None
        try:
            return Record.from_text(saved.get("data", {}).get("record", "")) if saved else Record()
        except ValueError as fault:
            raise ValueError(f"the ConfigMap {NAME} is not a record: {fault}") from fault

    def save(self, record: Record) -> None:
        """It fails if another has saved since this was loaded, which fences off an old leader."""
        metadata = {"name": NAME, "resourceVersion": self._version}
        method, path = ("PUT", self._path) if self._version else ("POST", self._folder)
        body = {"metadata": metadata, "data": {"record": record.to_text()}}
        self._version = self._api.write(method, path, body)["metadata"]["resourceVersion"]

    def observe(self, record: Record) -> KubernetesView:
        return KubernetesView(self._objects(), self._events, record, self._options)

    def wait(self, seconds: float) -> None:
        self._changed.wait(min(seconds, 1) if self._events.are_pending else seconds)
        time.sleep(_GATHER)
        self._changed.clear()

    def remove(self, *, apply: bool) -> list[str]:
        done = left = self._leftovers(self._objects(), apply=apply)
        while apply and left:  # A write is dropped if its object has changed meanwhile.
            self.wait(1)
            left = self._leftovers(self._objects(), apply=True)
        if self._api.find(self._path):
            done.append(f"delete the ConfigMap {NAME}")
            if apply:
                self._api.write("DELETE", self._path, {})
        if self._lease:
            self._lease.resign(delete=True)
        return done

    def close(self) -> None:
        self._events.close()
        if self._lease:
            self._lease.resign()

    def _objects(self) -> Objects:
        """A replica watches nothing until it first leads."""
        if not self._caches:
            self._caches = {kind: Cache(self._api, kind, self._changed) for kind in KINDS}
        for cache in self._caches.values():
            cache.has_tried.wait()
        return Objects(self._api, self._caches)

    @staticmethod
    def _leftovers(objects: Objects, *, apply: bool) -> list[str]:
        gated = [pod for pod in objects.pods.values() if is_gated(pod)]
        marked = [it for it in objects.pods.values() if annotation(it, ORDER) and not is_gated(it)]
        if apply:
            objects.set_taints({})
            for workload in objects.stopped:
                objects.resume(workload)
            unmarked = {"metadata": {"annotations": dict.fromkeys((ORDER, NODE, RANK))}}
            objects.patch_all(POD, [(pod, unmarked) for pod in marked])
            objects.patch_all(POD, [(pod, {"spec": without_gate(pod)}) for pod in gated])
        return [
            *(f"untaint {node}" for node in objects.taints),
            *(f"resume {key_of(workload)}" for workload in objects.stopped),
            *(f"remove the annotations of {key_of(pod)}" for pod in marked),
            *(f"lift the gate of {key_of(pod)}" for pod in gated),
        ]
