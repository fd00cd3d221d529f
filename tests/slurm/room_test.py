"""The default mode: users submit as they always have, and the controller makes room."""

import shutil
import time

import pytest
from jobs import (
    RECORDS,
    blocked,
    fragment,
    needs_blocks,
    nodes_of,
    racks_of,
    reservations,
    runs,
    scontrol,
    show,
    start,
    submit,
    submit_large,
    wait_for,
)
from local_slurm import run, wait_until


@pytest.mark.parametrize("when", [pytest.param("after", marks=pytest.mark.core), "before"])
def test_makes_room_though_killed_at_every_step_and_raced_by_a_rival(controller, when):
    cheap, dear, pinned = fragment()
    large = blocked()
    controller.flags += ["--grace=1", "--signal=B:USR1"]
    controller.kill(when)
    controller.apply_until(lambda: show(large, "Reservation"), "the room is reserved")
    rival = submit(2, "--nodelist=a[3-4]", "--priority=TOP", user="root")
    controller.settle(large, cheap)

    wait_until(lambda: runs(large) and len(runs(cheap)) == 2, "both have begun")
    assert runs(large) == ["a[1-4]"]
    assert runs(cheap) == ["a[1-2]", "c[3-4]"]
    assert (runs(dear), runs(pinned), runs(rival)) == (["b1"], ["c[1-2]"], [])
    assert (show(large, "Reservation"), show(cheap, "Reservation"), reservations()) == ("", "", {})
    assert controller.kills >= 10


@pytest.mark.core
def test_only_reports_unless_told_to_apply(controller):
    cheap, _, _ = fragment()
    large = blocked()
    controller.report()
    (plan,) = controller.decisions("make_room")
    assert (plan["job"], plan["nodes"], plan["applied"]) == (large, "a[1-4]", False)
    assert plan["moves"] == {cheap: "c[3-4]"}
    assert controller.lines("changes") == []
    assert not controller.journal.exists()

    controller.rules = controller.write("rules.yaml", "job_rules: [{name: large, slice: 4}]")
    controller.apply()
    assert "no move helps" in controller.reasons("wait")[large]
    assert controller.lines("changes") == []


@pytest.mark.core
def test_nobody_is_stopped_if_a_rival_takes_the_room_before_it_is_reserved(controller):
    cheap, _, _ = fragment()
    large = blocked()
    controller.kill("before")
    controller.apply()
    rival = submit(1, "--nodelist=a4", "--priority=TOP", user="root")
    wait_until(lambda: runs(rival), "the rival runs")
    controller.spare()
    controller.apply("--max-moves=0")
    assert controller.reasons("withdraw") == {large: f"job {rival} has taken its nodes"}
    assert (show(cheap, "RestartCnt"), reservations()) == ("0", {})


def test_nobody_is_stopped_for_a_plan_that_has_gone_stale(controller):
    cheap, _, _ = fragment()
    large = blocked()
    controller.apply()
    assert len(reservations()) == 2
    scontrol("update", "NodeName=a4,b4", "State=DRAIN", "Reason=test")
    controller.apply()
    assert controller.reasons("withdraw") == {large: "a4 is out of service"}
    assert (show(cheap, "RestartCnt"), nodes_of(cheap)) == ("0", "a[1-2]")
    assert (show(large, "Reservation"), show(cheap, "Reservation"), reservations()) == ("", "", {})
    assert show(large, "PriorityLong") != "0"


def test_a_job_that_leaves_between_two_queries_is_no_rival(controller):
    cheap, _, _ = fragment()
    large = blocked()
    controller.apply()
    scontrol("update", f"JobId={large}", "StartTime=now+1hour")
    scancel, squeue = map(shutil.which, ("scancel", "squeue"))
    leave = f'{scancel} {cheap}; while [ "$({squeue} -h -j {cheap})" ]; do sleep 0.2; done'
    controller.write("before", f'case "$call" in squeue*) {leave} ;; esac')
    controller.apply()
    assert [order["job"] for order in controller.orders()] == [large]
    assert controller.decisions("withdraw") == []


def test_a_stopped_job_runs_again_when_its_plan_is_given_up(controller):
    cheap, _, _ = fragment()
    large = blocked()
    controller.apply_until(lambda: show(cheap, "RestartCnt") == "1", "it is requeued")
    run("scancel", large)
    controller.settle(cheap)
    assert (nodes_of(cheap), show(cheap, "RestartCnt")) == ("c[3-4]", "1")


@pytest.mark.core
def test_makes_no_room_for_a_job_that_lacks_more_than_room(controller):
    _, _, pinned = fragment("--licenses=solver")
    for option, reason in {
        "--licenses=solver": "Licenses",
        f"--dependency=afterok:{pinned}": "Dependency",
        "--begin=now+1hour": "BeginTime",
        "--hold": "JobHeldUser",
    }.items():
        wait_for(submit_large(option), "Reason", reason)
    scontrol("update", "PartitionName=b", "MaxNodes=2")
    try:
        wait_for(submit_large("--partition=b"), "Reason", "PartitionNodeLimit")
        controller.apply()
    finally:
        scontrol("update", "PartitionName=b", "MaxNodes=UNLIMITED")
    assert controller.lines("changes") == []


def test_serves_the_head_of_the_queue_and_nobody_behind_it(controller):
    fragment()
    first = submit(12)
    wait_for(first, "Reason", "Resources")
    large = submit_large()
    wait_for(large, "Reason", "Priority")
    controller.apply()
    assert controller.lines("changes") == []

    scontrol("update", f"JobId={large}", f"Priority={int(show(first, 'PriorityLong')) + 1}")
    controller.apply_until(controller.orders, "there is a plan")
    assert [line["job"] for line in controller.decisions("make_room")] == [large]


def test_lets_no_job_pass_one_in_a_partition_that_shares_its_nodes(controller):
    start("a[1-2]", "--job-name=cheap")
    start("b1")
    start("c[1-2]")
    first = submit(4, "--partition=b", "--priority=TOP", user="root")
    large = submit_large()
    wait_until(lambda: show(large, "Reason") != "None", "Slurm has tried it")
    controller.apply()
    assert controller.lines("changes") == []

    run("scancel", first)
    controller.apply_until(controller.orders, "there is a plan")


def test_waits_for_a_job_that_is_about_to_end(controller):
    fragment("--time=2")
    large = blocked("--time=60")
    controller.apply("--restart=3600")
    assert "waiting loses less than moving" in controller.reasons("wait")[large]
    assert controller.lines("changes") == []


@needs_blocks
def test_keeps_the_segments_that_slurm_does_not_show(controller):
    split = start("a[1-2],b[1-2]", "--job-name=cheap", "--segment=2")
    start("b3")
    start("c[1-2]")
    scontrol("update", "NodeName=b4", "State=DRAIN", "Reason=test")
    large = submit(4, "--segment=4")
    wait_until(lambda: show(large, "Reason") != "None", "Slurm has tried it")
    controller.settle(large, split)
    assert (nodes_of(large), nodes_of(split)) == ("a[1-4]", "b[1-2],c[3-4]")


@needs_blocks
@pytest.mark.parametrize("options", [["--segment=4"], []])
def test_makes_room_for_a_job_of_several_blocks(controller, options):
    cheap = start("b1", "--job-name=cheap")
    start("c1")
    large = submit(8, *options)
    wait_for(large, "Reason", "Resources")
    controller.settle(large, cheap)
    assert (racks_of(large), racks_of(cheap)) == ("aaaabbbb", "c")


@needs_blocks
@pytest.mark.parametrize("minutes", [600, 6000], ids=["within bf_window", "beyond it"])
def test_stops_nobody_on_a_wrong_guess_at_a_segment(controller, minutes):
    """Six nodes are first taken for two segments of three, and then for three of two."""
    cheap = start("a[1-2]", "--job-name=cheap", f"--time={minutes}")
    start("b1")
    start("c[1-2]")
    large = submit(6, "--segment=2", "--exclude=c[3-4]")
    wait_for(large, "Reason", "Resources")
    controller.serve()
    wait_until(lambda: controller.decisions("withdraw"), "the guess has failed", seconds=200)
    assert "may not suit its segments" in controller.reasons("withdraw")[large]
    assert show(cheap, "RestartCnt") == "0"
    wait_until(lambda: controller.is_settled(large, cheap), "both run", seconds=200)
    assert (racks_of(large), show(cheap, "RestartCnt")) == ("aaaabb", "1")


def test_a_job_has_its_signal_and_its_grace_period(controller):
    cheap, _, _ = fragment(trap="echo saved >>$F")
    large = blocked()
    controller.flags += ["--grace=4", "--signal=B:USR1"]
    controller.apply()
    began = time.time()
    controller.apply_until(lambda: show(cheap, "RestartCnt") == "1", "it is requeued")
    assert time.time() - began >= 4
    controller.settle(large, cheap)
    wait_until(lambda: len(runs(cheap)) == 3, "it has begun again")
    assert runs(cheap) == ["a[1-2]", "saved", "c[3-4]"]


@pytest.mark.parametrize(
    "trap", ["exit 0", "kill -KILL $$", "scontrol requeue $SLURM_JOB_ID; sleep 60"]
)
def test_a_job_that_leaves_on_the_signal_runs_again_at_once(controller, trap):
    cheap, _, _ = fragment(trap=trap)
    large = blocked()
    controller.flags += ["--grace=600", "--signal=B:USR1"]
    controller.settle(large, cheap)
    assert (nodes_of(cheap), show(cheap, "RestartCnt")) == ("c[3-4]", "1")


def test_by_default_the_signal_goes_to_the_steps(controller):
    step = (
        "srun -N1 -n1 sh -c \"trap 'echo saved >>$F; exit' USR1; echo up >>$F; sleep 900 & wait\""
    )
    cheap, _, _ = fragment(body=step)
    wait_until(lambda: "up" in runs(cheap), "its step runs")
    large = blocked()
    controller.flags += ["--grace=600"]
    controller.settle(large, cheap)
    assert runs(cheap)[:3] == ["a[1-2]", "up", "saved"]
    assert nodes_of(cheap) == "c[3-4]"


def test_a_job_that_exits_after_its_plan_is_given_up_is_not_lost(controller):
    cheap, _, _ = fragment(trap="echo saving >>$F; until [ -e $F.go ]; do sleep 1; done; exit 1")
    large = blocked()
    controller.flags += ["--grace=600", "--signal=B:USR1"]
    controller.apply_until(lambda: "saving" in runs(cheap), "it has the signal")
    run("scancel", large)
    controller.apply_until(lambda: not reservations(), "the plan is given up")
    run("touch", f"{RECORDS}/{cheap}.go")
    wait_for(cheap, "State", "FAILED")
    controller.settle(cheap)
    assert show(cheap, "RestartCnt") == "1"


def test_a_job_that_is_cancelled_in_its_grace_period_stays_cancelled(controller):
    cheap, _, _ = fragment(trap="echo saved >>$F")
    large = blocked()
    controller.flags += ["--grace=600", "--signal=B:USR1"]
    controller.apply_until(lambda: "saved" in runs(cheap), "it has the signal")
    run("scancel", cheap)
    controller.settle(large)
    assert (show(cheap, "State"), show(cheap, "RestartCnt")) == ("CANCELLED", "0")
