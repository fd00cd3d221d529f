"""The election of one leader among the replicas. No clock is compared with another's."""

import logging
import secrets
import socket
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime

from ...answers import Json
from ..host import HostError
from .api import Api

log = logging.getLogger(__name__)

NAME = "rackfit-controller"


class Lease:
    """Others wait for all of a term before they take over. The holder acts for two thirds of it."""

    def __init__(self, api: Api, namespace: str, seconds: int, changed: threading.Event) -> None:
        self._api = api
        self._folder = f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"
        self._path = f"{self._folder}/{NAME}"
        self.seconds = seconds
        self._changed = changed
        self._identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self._held_until = 0.0
        self._seen: Json = {}
        self._seen_at = 0.0
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._compete, daemon=True)
        self._thread.start()

    def time_to_act(self) -> float:
        return self._held_until - time.monotonic()

    def resign(self, *, delete: bool = False) -> None:
        """So that another need not wait for the term to end."""
        self._is_over.set()
        self._thread.join()
        was_leader, self._held_until = self.time_to_act() > 0, 0
        if not was_leader:
            return
        with suppress(HostError):
            lease = self._api.get(self._path, self.seconds)
            if lease["spec"].get("holderIdentity") == self._identity:
                lease["spec"]["holderIdentity"] = ""
                method, body = ("DELETE", {}) if delete else ("PUT", lease)
                self._api.write(method, self._path, body, self.seconds)

    def _compete(self) -> None:
        last_fault = ""
        while not self._is_over.is_set():
            try:
                self._renew_or_take()
                last_fault = ""
            except HostError as fault:
                if str(fault) != last_fault:
                    log.warning("the Lease: %s", fault)
                last_fault = str(fault)
            self._is_over.wait(self.seconds / 7)

    def _renew_or_take(self) -> None:
        began, timeout = time.monotonic(), self.seconds / 2
        lease = self._api.find(self._path, timeout) or {"metadata": {"name": NAME}, "spec": {}}
        spec = lease["spec"]
        if spec != self._seen:
            self._seen, self._seen_at = spec, time.monotonic()
        holder = spec.get("holderIdentity")
        if holder != self._identity:
            self._held_until = 0
            if holder and began < self._seen_at + spec.get("leaseDurationSeconds", self.seconds):
                return
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        mine = {"holderIdentity": self._identity, "leaseDurationSeconds": self.seconds}
        since = {"renewTime": now} | ({} if holder == self._identity else {"acquireTime": now})
        exists = "resourceVersion" in lease["metadata"]
        method, path = ("PUT", self._path) if exists else ("POST", self._folder)
        self._api.write(method, path, lease | {"spec": spec | mine | since}, timeout)
        if self.time_to_act() <= 0:
            log.info("this instance leads, as %s", self._identity)
            self._changed.set()
        self._held_until = began + self.seconds * 2 / 3
