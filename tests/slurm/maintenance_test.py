"""Rolling maintenance, with the site's hook."""

import os

import pytest
from jobs import closed_nodes, nodes_of, runs, scontrol, show, start
from local_slurm import run, wait_until

OURS = "rackfit maintenance"


def maintain(controller, then="", *racks):
    """The hook notes its arguments, and how many jobs and open nodes the rack has."""
    controller.write("worked", "")
    hook = controller.write(
        "hook",
        f"""#!/bin/sh
cd {controller.folder}
PATH={os.environ["PATH"]}
nodes=$2,$3,$4,$5
jobs=$(squeue --noheader --nodelist=$nodes | wc -l)
open=$(sinfo --noheader --Node --nodes=$nodes --format=%T --partition=all | grep -vc drain)
echo "$* $jobs $open" >>worked
{then}
""",
    )
    controller.flags += ["--maintain=firmware", f"--hook={hook}", *(f"--rack={r}" for r in racks)]


def worked(controller):
    return sorted({line.split(" ", 1)[1] for line in controller.lines("worked")})


@pytest.mark.parametrize("when", [pytest.param("after", marks=pytest.mark.core), "before"])
def test_empties_each_rack_in_turn_and_resumes_only_what_it_drained(controller, when):
    job = start("a[1-2]", "--job-name=cheap")
    scontrol("update", "NodeName=b1", "State=DRAIN", "Reason=bad fan")
    maintain(controller, "[ $2 != c1 ] || scontrol update NodeName=c2 State=DRAIN Reason=cable")
    controller.kill(when)

    def is_done():
        closed = {node[0] for node, reason in closed_nodes().items() if reason == OURS}
        assert len(closed) <= 1
        return len(worked(controller)) == 3 and not closed and controller.is_settled(job)

    controller.apply_until(is_done, "all racks are done")
    assert worked(controller) == [f"{r}1 {r}2 {r}3 {r}4 0 0" for r in "abc"]
    assert closed_nodes() == {"b1": "bad fan", "c2": "cable"}
    assert show(job, "RestartCnt") == "1"

    controller.spare()
    before = controller.lines("changes")
    controller.apply()
    assert controller.lines("changes") == before


def test_drains_a_node_that_has_a_stale_reason_and_leaves_one_down_that_is_down(controller):
    scontrol("update", "NodeName=a1", "State=DRAIN", "Reason=mended since")
    scontrol("update", "NodeName=a1", "State=UNDRAIN")
    maintain(controller, f"scontrol update NodeName=a2 State=DOWN Reason='{OURS} : lost'", "a")
    controller.apply_until(lambda: worked(controller) and len(closed_nodes()) == 1, "it is done")
    assert (worked(controller), list(closed_nodes())) == (["a1 a2 a3 a4 0 0"], ["a2"])


def test_waits_for_a_pinned_job_to_end(controller):
    job = start("a1")
    maintain(controller, "", "a")
    for _ in range(3):
        controller.apply()
    assert (worked(controller), runs(job), nodes_of(job)) == ([], ["a1"], "a1")
    run("scancel", job)
    controller.apply_until(lambda: worked(controller) and not closed_nodes(), "the rack is done")
    assert worked(controller) == ["a1 a2 a3 a4 0 0"]


def test_a_rack_whose_hook_fails_stays_drained(controller):
    maintain(controller, "exit 3", "b")
    controller.serve()
    wait_until(lambda: controller.decisions("hook"), "the hook has ended")
    controller.close()
    assert controller.decisions("hook")[0]["status"] == 3
    rack = [f"b{slot}" for slot in range(1, 5)]
    assert closed_nodes() == dict.fromkeys(rack, OURS)

    assert "leave b1 drained" in controller.apply("--remove")
    controller.flags = []
    controller.apply()
    assert closed_nodes() == dict.fromkeys(rack, "maintenance was cut short")
