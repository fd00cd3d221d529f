"""A plan that is being carried out."""

from collections.abc import Callable, Iterator
from typing import Literal, Unpack

from ._core import InvalidError
from .answers import Answer, Refusal, insist
from .keywords import Search
from .values import Step


class Execution:
    """`Cluster.take` gives one. Until it ends, no other job can land on the nodes that it needs."""

    def __init__(self, ask: Callable[..., Answer], name: str) -> None:
        self._ask = ask
        self.name = name

    def next_steps(self, *, now: int | None = None) -> list[Step] | Refusal:
        """Those that may start, and none at the end. After a refusal, `replan`."""
        answer = self._ask("next_steps", plan=self.name, now=now)
        return answer if isinstance(answer, Refusal) else Step.all_in(answer)

    def steps(self, **search: Unpack[Search]) -> Iterator[Step]:
        """Gives one step at a time, each of which must be reported, and plans again as needed.

        Raises RefusedError if no plan is left: then `abandon`.
        """
        last = None
        while True:
            due = self.next_steps(now=search.get("now"))
            if isinstance(due, Refusal):
                insist(self.replan(**search))
                last = None
            elif not due:
                return
            elif due[0] == last:
                raise InvalidError(f"report the {due[0].kind} of {due[0].job} before the next step")
            else:
                last = due[0]
                yield last

    def report(
        self,
        step: Step,
        outcome: Literal["done", "failed", "declined"] = "done",
        *,
        now: int | None = None,
    ) -> None:
        keys = {"kind": step.kind, "id": step.job, "outcome": outcome, "now": now}
        insist(self._ask("report", plan=self.name, **keys))

    def replan(self, **search: Unpack[Search]) -> Answer:
        return self._ask("replan", plan=self.name, **search)

    def finish(self, *, now: int | None = None) -> None:
        """Starts the jobs that the plan was for, and cordons what it has drained."""
        insist(self._ask("finish", plan=self.name, now=now))

    def abandon(self) -> list[str]:
        """Returns the jobs that were stopped, for the host to queue again."""
        return list(insist(self._ask("abandon", plan=self.name)).released)
