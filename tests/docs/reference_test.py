"""reference_test.py PROGRAM shows that docs/reference.md is the program's, and lacks no key."""

import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = sys.argv[1]
PAGE = (ROOT / "docs/reference.md").read_text("utf-8")
STATE = json.loads((ROOT / "examples/site/state.json").read_text("utf-8"))
TRACE = (ROOT / "examples/site/history.txt").read_text("utf-8")

Message = dict[str, object]

STRAY: Message = {"stray": 1}
JOB: Message = {"id": "new", "nodes": 1}
NODE: Message = {"nodes": "r0n01"}
PLAN: Message = {"plan": "room"}
FLEET: Message = {"racks": 2, "rack_size": 18, "unavailability": 0.1}
TRAINING: Message = {"nodes": 16, "slice": 16, "node_mtbf_days": 10, "write": 1}
SETUP: list[Message] = [
    {"op": "load", "cluster": STATE},
    {"op": "defrag", "job": {"id": "200"}, "take": "room"},
]

# What an operation needs before it looks for unknown keys. Some keys are read only beside others,
# so there is a message for each form.
FORMS: dict[str, list[Message]] = {
    "load": [{"cluster": STATE}, {"sources": [{"text": "BlockName=r Nodes=n1"}]}],
    "place": [
        {"job": JOB},
        {"job": JOB | STRAY},
        {"job": JOB | {"selector": STRAY}},
        {"job": JOB | {"portion": {"gpus": 1}}},
        {"job": JOB | {"portion": {"gpus": 1} | STRAY}},
        {"job": {"id": "new", "roles": [{"nodes": 1}]} | STRAY},
    ],
    "commit": [{"job": JOB | {"placement": "r1n18"}}, {"plan": {"name": "other", "steps": []}}],
    "grow": [{"id": "102", "extra": 2}],
    "set_terms": [{"id": "102"}],
    "release": [{"id": "102"}],
    "earliest": [{"job": JOB, "now": 0}],
    "hold": [NODE | {"name": "kept"}],
    "release_hold": [{"name": "kept"}],
    "cordon": [NODE],
    "uncordon": [NODE],
    "tag": [NODE | {"tag": "fast"}],
    "defrag": [{"job": JOB}, {"job": JOB, "limits": STRAY}, {"drain": NODE | STRAY}],
    "next_steps": [PLAN],
    "report": [PLAN | {"kind": "move", "id": "103", "outcome": "done"}],
    "replan": [PLAN],
    "finish": [PLAN],
    "abandon": [PLAN],
    "maintain": [{"all": True}],
    "why": [{"job": JOB}],
    "reserve": [{"reserve": 1}],
    "carry": [{"to": {key: STATE[key] for key in ("format", "levels", "topology")}}],
    "pack": [{"items": [1], "capacity": 1}],
    "capacity": [
        FLEET,
        FLEET | TRAINING,
        {"step": 1, "scattered_step": 2, "gpus": 1, "price": 1},
        {"step": 1, "communication": 0.1, "bandwidth": 900, "slowest_link": 50},
    ],
    "replay": [{"trace": TRACE}],
    "size": [{"trace": TRACE, "wait": 0}],
}


def run(command: str, given: str = "") -> str:
    return subprocess.check_output([PROGRAM, command], input=given, encoding="utf-8")


def listed_in_error(message: Message, before: str) -> list[str]:
    """The names that follow `before` in the answer to a faulty message."""
    lines = "".join(f"{json.dumps(each)}\n" for each in (*SETUP, message))
    answer = json.loads(run("serve", lines).splitlines()[-1])
    _, found, names = str(answer.get("message")).partition(before)
    if not found:
        raise AssertionError(f"the answer lists nothing: {answer}")
    return names.split(", ")


def names_on_page() -> set[str]:
    """The words that are set as code, with each flag as the key that it fills."""
    code = " ".join(re.findall(r"`([^`]*)`", PAGE))
    return set(re.findall(r"\w+", code.replace("--", " ").replace("-", "_")))


class ReferenceTest(unittest.TestCase):
    maxDiff = None

    def test_the_page_is_what_the_program_prints(self) -> None:
        self.assertEqual(PAGE, run("reference"), "run: rackfit reference > docs/reference.md")

    def test_every_key_is_on_the_page(self) -> None:
        known = names_on_page()
        for op in listed_in_error({"op": "stray"}, "is not one of "):
            for number, form in enumerate(FORMS.get(op, [{}])):
                with self.subTest(op=op, form=number):
                    keys = listed_in_error({"op": op} | form | STRAY, "the keys are ")
                    self.assertEqual([key for key in keys if key not in known], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
