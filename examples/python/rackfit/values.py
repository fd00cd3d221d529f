"""What the planners propose, with nodes by name."""

from dataclasses import dataclass, field
from typing import Literal, Self

from .answers import Answer, Json


def roles_in(job: Json) -> list[Json]:
    """A job of one role has that role's keys as its own."""
    roles: list[Json] = job.get("roles", [job])
    return roles


@dataclass(frozen=True)
class Role:
    ranks: list[str | None]
    """The node of each rank, or None for one that is vacant."""
    spares: list[str]
    slice: int
    gpus: list[list[int]]
    """For parts of nodes: the numbers of each rank's GPUs."""

    @classmethod
    def of(cls, role: Json) -> Self:
        gpus = role.get("gpus", [])
        by_rank = [gpus] if gpus and isinstance(gpus[0], int) else gpus
        return cls(role["placement"], role.get("spare_nodes", []), role.get("slice", 1), by_rank)

    @property
    def nodes(self) -> list[str]:
        return [node for node in self.ranks if node is not None]

    @property
    def slices(self) -> list[list[str | None]]:
        return [self.ranks[at : at + self.slice] for at in range(0, len(self.ranks), self.slice)]


@dataclass(frozen=True, repr=False)
class Placement:
    job: Json
    """Its rules, terms and nodes, as the state file has them."""
    span: dict[str, int] = field(default_factory=dict)
    """From `place`, for one role: the domains that it touches at each level."""
    optimal: bool = True
    """False if the budget ran out before the span was proved least."""
    options: Json = field(default_factory=dict)
    """The time and the hold under which it was planned, and is committed."""

    @property
    def roles(self) -> list[Role]:
        return [Role.of(role) for role in roles_in(self.job)]

    @property
    def nodes(self) -> list[str]:
        """In the order of the ranks, role after role."""
        return [node for role in self.roles for node in role.nodes]

    @property
    def spares(self) -> list[str]:
        return [node for role in self.roles for node in role.spares]

    @property
    def slices(self) -> list[list[str | None]]:
        return [each for role in self.roles for each in role.slices]

    @property
    def wants_spares(self) -> bool:
        return any(role.get("spares") for role in roles_in(self.job))

    def __bool__(self) -> Literal[True]:
        """So that a type checker knows what is false to be a `Refusal`."""
        return True

    def __repr__(self) -> str:
        return f"<Placement on {self.nodes}, with the spares {self.spares}>"


@dataclass(frozen=True)
class Step:
    kind: Literal["move", "stop", "resume", "evict", "shrink"]
    job: str
    source: Placement
    target: Placement | None
    """None if the job stops, or is evicted."""
    cost: int
    wave: int
    """Steps of one wave may run together."""
    after: list[int]

    @classmethod
    def all_in(cls, answer: Answer) -> list[Self]:
        return [
            cls(
                step["kind"],
                step["id"],
                Placement(step["from"]),
                Placement(step["to"]) if "to" in step else None,
                step.get("cost", 0),
                step.get("wave", 0),
                step.get("after", []),
            )
            for step in answer.steps
        ]


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    placements: list[Placement]
    """Where the waiting jobs go."""
    drained: list[str]
    gained: int
    cost: int
    lower_bound: int
    optimal: bool
    saved: Json = field(repr=False)
    """As the state file has it."""

    def __bool__(self) -> Literal[True]:
        return True

    @classmethod
    def of(cls, answer: Answer) -> Self:
        roles = answer.plan.get("placements", [])
        jobs = [{"roles": roles}] if answer.plan.get("gang") else roles
        return cls(
            Step.all_in(answer),
            [Placement(job) for job in jobs],
            saved=answer.plan,
            **{key: answer[key] for key in ("drained", "gained", "cost", "lower_bound", "optimal")},
        )


@dataclass(frozen=True)
class Repair:
    """What becomes of one damaged job. It is false if the job cannot be made whole."""

    job: str
    placement: Placement
    message: str
    slices: list[Json]
    """Each damaged `slice`, with the rung that it is mended `by`, or what it is `short_by`."""
    status: str

    def __bool__(self) -> bool:
        return self.status == "ok"


@dataclass(frozen=True)
class RepairPlan:
    repairs: list[Repair]
    reclaimed_from: list[str]
    """The borrowers that must stop."""
    steps: list[Step]
    """Those by which sound jobs make way."""
    optimal: bool

    @classmethod
    def of(cls, answer: Answer) -> Self:
        repairs = [
            Repair(
                it["id"], Placement(it["job"]), it.get("message", ""), it["slices"], it["status"]
            )
            for it in answer.repairs
        ]
        return cls(repairs, answer.reclaimed_from, Step.all_in(answer), answer.optimal)
