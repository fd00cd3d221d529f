"""Events on pods, which say why they wait."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from ...answers import Json
from ..host import HostError
from .api import Api
from .pods import seconds_at

log = logging.getLogger(__name__)

_QUIET = 2  # Seconds in which a new pod may well wait for the rest of its gang.
_NEW_FIGURES = 60  # Seconds before a reason that differs only in its numbers is told.
_REPEAT = 1800  # The API server keeps an Event for an hour.


class Events:
    """They are written beside the loop, one at a time, so that they delay no job."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._writer = ThreadPoolExecutor(1)
        self._told: dict[str, tuple[str, int]] = {}
        self.are_pending = False

    def tell(self, reasons: list[tuple[Json, str]], now: int) -> None:
        told, self._told, self.are_pending = self._told, {}, False
        for pod, reason in reasons:
            uid = pod["metadata"]["uid"]
            old, when = told.get(uid, ("", 0))
            is_alike = re.sub(r"\d+", "", old) == re.sub(r"\d+", "", reason)
            if reason.startswith("not all") and now - seconds_at(pod, "creationTimestamp") < _QUIET:
                self.are_pending = True
            elif is_alike and now - when < (_REPEAT if old == reason else _NEW_FIGURES):
                self._told[uid] = (old, when)
            else:
                self._told[uid] = (reason, now)
                self.post(pod, reason)

    def post(self, pod: Json, reason: str) -> None:
        self._writer.submit(self._write, pod["metadata"], reason)

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, pod: Json, reason: str) -> None:
        is_fault = reason.startswith(("invalid", "impossible", "its order"))
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        event = {
            "metadata": {"generateName": "rackfit-"},
            "involvedObject": {"apiVersion": "v1", "kind": "Pod"}
            | {key: pod[key] for key in ("name", "namespace", "uid")},
            "type": "Warning" if is_fault else "Normal",
            "reason": "CannotPlace" if is_fault else "Waiting",
            "message": reason[:1000],
            "source": {"component": "rackfit"},
            "firstTimestamp": now,
            "lastTimestamp": now,
        }
        try:
            self._api.write("POST", f"/api/v1/namespaces/{pod['namespace']}/events", event)
        except HostError as fault:
            self._told.pop(pod["uid"], None)
            log.debug("an Event is not written: %s", fault)
