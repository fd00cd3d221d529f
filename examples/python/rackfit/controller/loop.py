"""The control loop: observe, bring the record up to date, decide, record, act."""

import logging

from .audit import Audit
from .decide import decide
from .host import DeclinedError, Host, HostError
from .maintenance import Hooks
from .metrics import Metrics
from .record import Order
from .review import review
from .round import Round
from .settings import Settings

log = logging.getLogger(__name__)


class Loop:
    def __init__(self, host: Host, settings: Settings, audit: Audit, metrics: Metrics) -> None:
        self._host = host
        self._settings = settings
        self._audit = audit
        self._metrics = metrics
        self._hooks = Hooks()
        self._saved = ""
        self._logged: set[str] = set()

    def run(self, every: float) -> None:
        """Until it is interrupted. While anything is under way, it looks again within 2 s."""
        try:
            while True:
                is_busy = True
                is_leader = self._host.is_leader()
                self._metrics.leader.set(is_leader)
                try:
                    if is_leader:
                        is_busy = self.run_round()
                    else:
                        self._hooks.stop()
                except HostError as fault:
                    self._log({str(fault)})
                    self._metrics.failures.inc()
                self._metrics.end_round()
                self._host.wait(min(every, 2) if is_busy else every)
        finally:
            self._hooks.stop()

    def run_once(self) -> None:
        """One round; and if that starts the hook, another when the hook has ended."""
        self.run_round()
        while self._hooks.wait():
            self.run_round()

    def run_round(self) -> bool:
        """Returns whether anything is under way. Raises HostError."""
        self._audit.discard()
        record = self._host.load()
        self._saved = record.to_text()
        view = self._host.observe(record)
        self._log(set(view.warnings))
        self._metrics.observe(view)
        it = Round(view, self._settings, self._audit, self._metrics)
        review(it)
        decide(it)
        if self._settings.apply:
            self._save(it)
            self._act(it)
            self._save(it)
            view.tell(it.reasons)
        self._audit.end_round()
        return self._settings.apply and bool(record.orders or record.missing or record.closed)

    def _save(self, it: Round) -> None:
        if (text := it.record.to_text()) != self._saved:
            self._host.save(it.record)
            self._saved = text
        self._audit.write()

    def _act(self, it: Round) -> None:
        view = it.view
        view.let_go()
        # Nobody is stopped until a look has shown the room kept, with no rival in it.
        if view.keep():
            for plan in dict.fromkeys(order.plan for order in it.record.orders if order.stops):
                self._stop_jobs(it, [order for order in it.record.orders if order.plan == plan])
            due = self._hooks.run(it)
            self._save(it)
            for rack in due:
                assert self._settings.hook
                self._hooks.start(it, self._settings.hook, rack)
        for order in list(it.record.orders):
            if order in it.record.orders and order.roles and order.job in view.jobs:
                try:
                    view.start(order)
                except DeclinedError as cause:
                    it.withdraw(order, str(cause), pause=True)

    @staticmethod
    def _stop_jobs(it: Round, plan: list[Order]) -> None:
        view = it.view
        if any(order.job not in view.jobs and not order.stops for order in plan):
            return  # The job that it is all for may have ended.
        due = [order for order in plan if order.stops and order.job in view.jobs]
        due = [order for order in due if not view.has_begun(order)]
        if objection := view.objection(due):
            it.withdraw(*objection, pause=True)
            return
        for order in due:
            try:
                view.stop(order)
            except DeclinedError as cause:
                it.withdraw(order, str(cause), pause=True)
                return

    def _log(self, messages: set[str]) -> None:
        """Each once, for as long as it lasts."""
        for message in sorted(messages - self._logged):
            log.warning("%s", message)
        self._logged = messages
