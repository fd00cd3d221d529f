"""The API server, through the official client, with objects as plain JSON.

The client's typed models would take ten times the time and memory, and the readers want JSON.
"""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import urllib3
from kubernetes import client, config

from ...answers import Json
from ..host import HostError

PAGE = 500
_WRITERS = 16
_TRIES = 4


class ApiError(HostError):
    def __init__(self, what: str, status: int, answer: Json) -> None:
        self.message: str = answer.get("message", "")
        super().__init__(f"{what}: {status}: {self.message}")
        self.status = status
        self.causes = {each.get("reason") for each in answer.get("details", {}).get("causes", [])}


class Api:
    def __init__(self, kubeconfig: Path | None) -> None:
        settings = client.Configuration()
        try:
            if kubeconfig is None and Path(config.incluster_config.SERVICE_TOKEN_FILENAME).exists():
                config.load_incluster_config(settings)  # type: ignore[no-untyped-call]
            else:
                file = kubeconfig and str(kubeconfig)
                config.load_kube_config(file, None, settings)  # type: ignore[no-untyped-call]
        except config.ConfigException as fault:
            raise OSError(f"cannot tell which cluster to use: {fault}") from fault
        settings.retries = False  # A write must not be repeated after the Lease has been lost.
        settings.connection_pool_maxsize = 4 * _WRITERS
        self._client = client.ApiClient(settings)
        self._pool = ThreadPoolExecutor(_WRITERS)
        self.time_to_act: Callable[[], float] = lambda: 0
        """The seconds for which this instance may still write."""

    def get(self, path: str, timeout: float = 60, **query: object) -> Json:
        return self._call("GET", path, query, None, lambda: timeout)

    def find(self, path: str, timeout: float = 60) -> Json | None:
        try:
            return self.get(path, timeout)
        except ApiError as fault:
            if fault.status != 404:
                raise
            return None

    def pages(self, path: str) -> Iterator[Json]:
        """Raises ApiError with 410 if the list has changed too much meanwhile."""
        query: Json = {"limit": PAGE}
        while True:
            page = self.get(path, **query)
            yield page
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return

    def watch(self, path: str, version: str, seconds: int) -> Iterator[Json]:
        query = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": seconds}
        response = self._send("GET", path, query | {"resourceVersion": version}, None, seconds + 10)
        try:
            if response.status != 200:
                raise ApiError(f"watching {path}", response.status, _content(response))
            for event in map(json.loads, response):
                if event["type"] == "ERROR":
                    raise ApiError(f"watching {path}", event["object"]["code"], event["object"])
                yield event
        except (urllib3.exceptions.HTTPError, ValueError) as fault:
            raise HostError(f"watching {path}: {fault}") from fault
        finally:
            response.close()

    def write(self, method: str, path: str, body: Json, timeout: float | None = None) -> Json:
        """Only the Lease itself is written with a timeout of its own, and so without holding it."""
        return self._call(method, path, {}, body, lambda: timeout or self.time_to_act())

    def all_of(self, writes: list[Callable[[], object]]) -> None:
        """Several at a time. Each is tried, and then the first fault is raised."""
        futures = [self._pool.submit(write) for write in writes]
        for fault in [future.exception() for future in futures]:
            if fault:
                raise fault

    def _call(
        self, method: str, path: str, query: Json, body: Json | None, timeout: Callable[[], float]
    ) -> Json:
        for tries_left in reversed(range(_TRIES)):
            if (seconds := timeout()) <= 0:
                raise HostError("this instance does not hold the Lease")
            response = self._send(method, path, query, body, seconds)
            answer = _content(response)
            if response.status < 300:
                return answer
            fault = ApiError(f"{method} {path}", response.status, answer)
            if fault.status != 429 or "DisruptionBudget" in fault.causes or not tries_left:
                break
            delay = response.headers.get("Retry-After", "")
            time.sleep(min(int(delay), 10) if delay.isdecimal() else 1)
        raise fault

    def _send(self, method: str, path: str, query: Json, body: Json | None, timeout: float) -> Any:  # noqa: ANN401
        kind = "merge-patch+json" if method == "PATCH" else "json"
        request = self._client.param_serialize(
            method,
            path,
            query_params=list(query.items()),
            header_params={"Accept": "application/json", "Content-Type": f"application/{kind}"},
            body=body,
            auth_settings=["BearerToken"],
        )
        try:
            return self._client.call_api(*request, _request_timeout=timeout).response
        except (urllib3.exceptions.HTTPError, client.ApiException) as fault:
            raise HostError(f"the API server does not answer: {type(fault).__name__}") from fault


def _content(response: urllib3.BaseHTTPResponse) -> Json:
    try:
        data = response.data
    except urllib3.exceptions.HTTPError as fault:
        raise HostError(f"the API server has broken off its answer: {fault}") from fault
    if "json" not in response.headers.get("Content-Type", ""):
        return {"message": data.decode(errors="replace").strip()}
    content: Json = json.loads(data)
    return content
