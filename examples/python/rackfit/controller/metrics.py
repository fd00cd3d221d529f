"""Prometheus metrics, and the health endpoint beside them."""

import socket
import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from .host import Phase, View

_WAITS = (1, 10, 60, 300, 900, 3600, 4 * 3600, 24 * 3600)


class Metrics:
    def __init__(self, stall: float) -> None:
        """The controller is unhealthy once no round has ended, well or not, for `stall` seconds."""
        self._stall = stall
        self._last_round = time.monotonic()
        at = self._registry = CollectorRegistry()
        ProcessCollector(registry=at)
        self._free = Gauge("rackfit_free_slices", "Slices that fit now", ["size"], registry=at)
        self._stranded = Gauge(
            "rackfit_stranded_nodes", "Free nodes that no such slice can use", ["size"], registry=at
        )
        self._waiting = Gauge("rackfit_waiting_jobs", "Jobs that have no nodes", registry=at)
        self._observed = Gauge(
            "rackfit_observed_timestamp_seconds", "When the cluster was last read", registry=at
        )
        self.leader = Gauge("rackfit_leader", "1 if this instance runs the loop", registry=at)
        self.waits = Histogram(
            "rackfit_wait_seconds",
            "From a job's submission to its start",
            buckets=_WAITS,
            registry=at,
        )
        self.moves = Counter("rackfit_moves", "Jobs that were moved or evicted", registry=at)
        self.withdrawals = Counter("rackfit_withdrawals", "Orders given up", registry=at)
        self.failures = Counter("rackfit_failed_rounds", "Rounds cut short", registry=at)
        self.planning = Histogram("rackfit_plan_seconds", "Time to plan", ["kind"], registry=at)

    def observe(self, view: View) -> None:
        self._free.clear()
        self._stranded.clear()
        for row in view.cluster.show().slices:
            self._free.labels(row["slice"]).set(row["fit"])
            self._stranded.labels(row["slice"]).set(row["stranded"])
        self._waiting.set(sum(job.phase is Phase.WAITING for job in view.jobs.values()))
        self._observed.set(view.now)

    def end_round(self) -> None:
        self._last_round = time.monotonic()

    def serve(self, address: str, port: int) -> int:
        """Answers /metrics and /healthz until the process ends. Returns the port."""
        page = self._page

        class Handler(BaseHTTPRequestHandler):
            timeout = 10

            def do_GET(self) -> None:
                status, body = page(self.path.partition("?")[0])
                self.send_response(status)
                self.send_header("Content-Type", CONTENT_TYPE_LATEST)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                """Every scrape would be a line."""

        class Server(ThreadingHTTPServer):
            address_family = socket.AF_INET6 if ":" in address else socket.AF_INET

        try:
            server = Server((address, port), Handler)
        except OSError as fault:
            raise OSError(f"cannot serve metrics on {address}, port {port}: {fault}") from fault
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server.server_port

    def _page(self, path: str) -> tuple[HTTPStatus, bytes]:
        if path == "/metrics":
            return HTTPStatus.OK, generate_latest(self._registry)
        if path != "/healthz":
            return HTTPStatus.NOT_FOUND, b"there are only /metrics and /healthz\n"
        if time.monotonic() - self._last_round > self._stall:
            return HTTPStatus.SERVICE_UNAVAILABLE, b"the loop has stalled\n"
        return HTTPStatus.OK, b"ok\n"
