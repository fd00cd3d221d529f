"""Disruption budgets, which suspending a Job would ignore, and dry evictions do not add up."""

from ...answers import Json
from .api import Api


class Budgets:
    """They are read afresh, and each job is charged against what the jobs before it have left."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._by_space: dict[str, list[Json]] = {}

    def charge(self, pods: list[Json]) -> str:
        """The name of a budget that does not allow these pods of one namespace to stop, if any."""
        for budget in self._budgets(pods[0]["metadata"]["namespace"]) if pods else []:
            selector, status = budget["spec"].get("selector"), budget["status"]
            count = sum(selector is not None and _selects(selector, pod) for pod in pods)
            is_current = status.get("observedGeneration") == budget["metadata"]["generation"]
            status["disruptionsAllowed"] -= count
            if count and (status["disruptionsAllowed"] < 0 or not is_current):
                return str(budget["metadata"]["name"])
        return ""

    def _budgets(self, space: str) -> list[Json]:
        if space not in self._by_space:
            pages = self._api.pages(f"/apis/policy/v1/namespaces/{space}/poddisruptionbudgets")
            self._by_space[space] = [budget for page in pages for budget in page["items"]]
        return self._by_space[space]


def _selects(selector: Json, pod: Json) -> bool:
    labels = pod["metadata"].get("labels", {})

    def holds(clause: Json) -> bool:
        key, values = clause["key"], clause.get("values")
        has = key in labels and (not values or labels[key] in values)
        return has == (clause["operator"] in ("In", "Exists"))

    has_labels = selector.get("matchLabels", {}).items() <= labels.items()
    return has_labels and all(map(holds, selector.get("matchExpressions", [])))
