"""Rolling maintenance: waves of racks are closed, emptied, and given to the site's hook."""

import subprocess
import sys
from pathlib import Path

from ..answers import Refusal
from ..values import Step
from .record import Maintenance, new_name
from .round import Round, listed

_REASON = "wave of maintenance"  # The library knows the wave under way by this cordon.


def close_wave(it: Round) -> None:
    """Begins the maintenance that the settings name, and keeps other decisions off its wave."""
    work, name = it.record.maintenance, it.settings.maintain
    if work and work.name != name:
        # A rack whose hook was cut short may be unfit, so it stays closed.
        work.wave = list(work.begun)
    if name and (not work or (work.name != name and not work.wave)):
        racks: dict[tuple[str, ...], list[str]] = {}
        for node in it.view.cluster.ask("nodes", domains=it.settings.racks or None).nodes:
            racks.setdefault(tuple(node["path"]), []).append(node["name"])
        it.record.maintenance = Maintenance(name, list(racks.values()))
    it.withhold(it.record.closed, reason=_REASON)


def plan_wave(it: Round) -> None:
    """Chooses the next wave, or plans again for the jobs that are still in this one."""
    work, view = it.record.maintenance, it.view
    if not work or work.name != it.settings.maintain or it.has_plan:
        return
    work.waiting = [rack for rack in work.waiting if rack in work.wave or _path(it, rack)]
    cluster = it.once_left()
    if not work.waiting or (
        work.wave and not any(map(cluster.jobs.get, _tenants(it, work.closed)))
    ):
        return
    with it.metrics.planning.labels("maintain").time():
        wave = cluster.ask(
            "maintain",
            domains=[path for rack in work.waiting if (path := _path(it, rack))],
            at_once=it.settings.at_once,
            now=view.now,
        )
    if isinstance(wave, Refusal):
        it.audit.add("wait", maintenance=work.name, reason=str(wave))
        return
    if not work.wave:
        chosen = {node["name"] for node in cluster.ask("nodes", domains=wave.domains).nodes}
        work.wave = [rack for rack in work.waiting if chosen.intersection(rack)]
        it.withhold(work.closed, reason=_REASON)
    moves = it.order_moves(Step.all_in(wave), new_name())
    it.audit.add("drain", maintenance=work.name, nodes=listed(work.closed), moves=moves)


class Hooks:
    """The site's program, once for each rack that is empty. It is run again if it is cut short."""

    def __init__(self) -> None:
        self._running: dict[str, subprocess.Popen[bytes]] = {}  # By the rack's first node.
        self._failed_at: dict[str, int] = {}

    def run(self, it: Round) -> list[list[str]]:
        """Ends the racks whose hooks have succeeded, and returns those whose hooks are due."""
        work = it.record.maintenance
        if not work or work.name != it.settings.maintain:
            return []
        due = []
        for rack in list(work.wave):
            if rack[0] in self._running:
                self._collect(it, work, rack)
            elif not _tenants(it, set(rack)) and not self._has_just_failed(it, rack):
                due.append(rack)
        work.begun += [rack for rack in due if rack not in work.begun]
        return due

    def start(self, it: Round, hook: Path, rack: list[str]) -> None:
        name = "/".join(_path(it, rack))
        # Standard output may be the audit log.
        command = [str(hook), name, *rack]
        self._running[rack[0]] = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=sys.stderr
        )

    def wait(self) -> bool:
        """Until all have ended. False if there were none."""
        return bool([process.wait() for process in self._running.values()])

    def stop(self) -> None:
        for process in self._running.values():
            process.terminate()
        self.wait()
        self._running.clear()

    def _has_just_failed(self, it: Round, rack: list[str]) -> bool:
        return self._failed_at.get(rack[0], 0) + it.settings.patience > it.view.now

    def _collect(self, it: Round, work: Maintenance, rack: list[str]) -> None:
        status = self._running[rack[0]].poll()
        if status is None:
            return
        del self._running[rack[0]]
        it.audit.add("hook", maintenance=work.name, nodes=listed(set(rack)), status=status)
        if status != 0:
            self._failed_at[rack[0]] = it.view.now
            return
        for racks in (work.waiting, work.wave, work.begun):
            racks[:] = [each for each in racks if each != rack]


def _path(it: Round, rack: list[str]) -> list[str]:
    return next((it.view.paths[node] for node in rack if node in it.view.paths), [])


def _tenants(it: Round, nodes: set[str]) -> list[str]:
    return [job.id for job in it.view.tenants(nodes)]
