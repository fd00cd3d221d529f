"""The objects of one kind, kept up to date by a list and then a watch."""

import threading
import time

from ...answers import Json
from ..host import HostError
from .api import Api, ApiError
from .kinds import Kind

_WATCH_SECONDS = 60  # So a connection that has died in silence is noticed.
_RETRY_SECONDS = 1
_DISCOVERY_SECONDS = 30


def key_of(item: Json) -> str:
    return f"{item['metadata'].get('namespace', '')}/{item['metadata']['name']}"


class Cache:
    def __init__(self, api: Api, kind: Kind, changed: threading.Event) -> None:
        self._api = api
        self._kind = kind
        self._changed = changed
        self._lock = threading.Lock()
        self._items: dict[str, Json] = {}
        self._prefix = ""
        self._fault = f"the {kind.plural} have not been listed yet"
        self.has_tried = threading.Event()
        threading.Thread(target=self._follow, daemon=True).start()

    def items(self) -> list[Json]:
        """By name. They must not be changed. Raises HostError unless they are whole and current."""
        with self._lock:
            if self._fault:
                raise HostError(self._fault)
            return [item for _, item in sorted(self._items.items())]

    def path_of(self, item: Json) -> str:
        space, _, name = key_of(item).partition("/")
        return f"{self._prefix}{space and f'/namespaces/{space}'}/{self._kind.plural}/{name}"

    def patch(self, item: Json, changes: Json) -> None:
        """Does nothing if the object has changed or gone: the next round looks again."""
        version = {"resourceVersion": item["metadata"]["resourceVersion"]}
        body = changes | {"metadata": changes.get("metadata", {}) | version}
        try:
            self._put(self._api.write("PATCH", self.path_of(item), body), may_add=False)
        except ApiError as fault:
            if fault.status not in (404, 409):
                raise
        self._changed.set()

    def _put(self, whole: Json, *, may_add: bool) -> None:
        """The answer to a write may come before or after its event, so the newer wins."""
        item = self._kind.trimmed(whole)
        version = item["metadata"]["resourceVersion"]
        with self._lock:
            old = self._items.get(key_of(item))
            if int(old["metadata"]["resourceVersion"]) >= int(version) if old else not may_add:
                return
            self._items[key_of(item)] = item
        if not old or item != old | {"metadata": old["metadata"] | {"resourceVersion": version}}:
            self._changed.set()

    def _replace(self, items: dict[str, Json], fault: str = "") -> None:
        with self._lock:
            is_news = bool(items or self._items or fault != self._fault)
            self._items, self._fault = items, fault
        self.has_tried.set()
        if is_news:
            self._changed.set()

    def _follow(self) -> None:
        while True:
            try:
                if self._discover():
                    self._watch(self._list())
                self._replace({})
                time.sleep(_DISCOVERY_SECONDS)
            except HostError as fault:
                self._replace({}, str(fault))
                time.sleep(_RETRY_SECONDS)

    def _discover(self) -> bool:
        """False if the cluster does not have the kind."""
        kind = self._kind
        if not kind.is_optional:
            self._prefix = f"/apis/{kind.group}/v1" if kind.group else "/api/v1"
            return True
        for version in (self._api.find(f"/apis/{kind.group}") or {}).get("versions", []):
            self._prefix = f"/apis/{version['groupVersion']}"
            resources = (self._api.find(self._prefix) or {}).get("resources", [])
            if any(each["name"] == kind.plural for each in resources):
                return True
        return False

    def _list(self) -> str:
        items: dict[str, Json] = {}
        for page in self._api.pages(f"{self._prefix}/{self._kind.plural}"):
            items |= {key_of(whole): self._kind.trimmed(whole) for whole in page["items"]}
        self._replace(items)
        return str(page["metadata"]["resourceVersion"])

    def _watch(self, version: str) -> None:
        """Ends only by an error, such as 410 once the server has forgotten the version."""
        path = f"{self._prefix}/{self._kind.plural}"
        while True:
            for event in self._api.watch(path, version, _WATCH_SECONDS):
                whole = event["object"]
                version = whole["metadata"]["resourceVersion"]
                if event["type"] == "DELETED":
                    with self._lock:
                        self._items.pop(key_of(whole), None)
                    self._changed.set()
                elif event["type"] != "BOOKMARK":
                    self._put(whole, may_add=True)
