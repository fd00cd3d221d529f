"""Jobs that opt in, and whose nodes the controller chooses."""

import re

import pytest
from jobs import (
    expand,
    needs_blocks,
    nodes_of,
    racks_of,
    reservations,
    reserve,
    runs,
    scontrol,
    show,
    start,
    steered,
    submit,
    wait_for,
)
from local_slurm import has_blocks, run, wait_until


def excluded(job):
    return run("squeue", "--noheader", f"--jobs={job}", "--format=%x")


@pytest.mark.core
def test_keeps_a_jobs_own_rules(controller):
    spread = ("rackfit:segment=2,spread", "--segment=2")
    jobs = [
        steered(2, "rackfit", "--partition=b", "--exclude=b[1-2]"),
        steered(3, "rackfit", "--constraint=rack-c"),
        steered(4, *(spread if has_blocks() else ["rackfit:slice=2,spread"])),
    ]
    controller.settle(*jobs)
    assert (nodes_of(jobs[0]), excluded(jobs[0])) == ("b[3-4]", "b[1-2]")
    assert [racks_of(job) for job in jobs[1:]] == ["ccc", "aabb"]
    assert [show(job, "Reservation") for job in jobs] == ["", "", ""]


def test_gives_a_job_nodes_of_one_partition(controller):
    start("b[1-3]")
    start("c[1-3]")
    job = steered(2, "rackfit:slice=1", "--partition=b,c", *["--segment=1"] * has_blocks())
    controller.apply()
    assert "blocked" in controller.reasons("wait")[job]
    assert controller.lines("changes") == []


def test_makes_room_among_jobs_that_opt_in_though_killed_at_every_step(controller):
    cheap = submit(2, "--nodelist=a[1-2]", "--comment=rackfit:movable")
    wait_until(lambda: runs(cheap), "it runs")
    dear = start("b1", "--comment=rackfit:movable,cost=50")
    start("c[1-2]")
    large, bystander = steered(4), submit(1, "--hold")
    controller.rules = None
    controller.kill("after")
    controller.settle(large, cheap)
    assert (nodes_of(large), nodes_of(cheap), runs(dear)) == ("a[1-4]", "c[3-4]", ["b1"])
    assert show(bystander, "Reason") == "JobHeldUser"


def test_a_job_may_name_its_own_signal(controller):
    comment = "--comment=rackfit:movable,signal=B:USR1"
    cheap = start("a1", comment, trap="echo saved >>$F; exit")
    start("b1")
    start("c1")
    large = steered(4)
    controller.flags += ["--grace=600", "--signal=USR2"]
    controller.settle(large, cheap)
    assert runs(cheap)[:2] == ["a1", "saved"]


def test_goes_on_round_after_round(controller):
    daemon = controller.serve()
    jobs = []
    for _ in range(2):
        jobs.append(steered(4))
        wait_until(lambda: controller.is_settled(*jobs), "it runs")
    assert [racks_of(job) for job in jobs] == ["aaaa", "bbbb"]
    daemon.terminate()
    assert daemon.wait() == 0


@needs_blocks
@pytest.mark.core
def test_tells_bad_constraints_from_a_hold(controller):
    job = steered(4)
    scontrol("update", f"JobId={job}", "ReqNodeList=a[1-2],b[1-2]")
    scontrol("release", job)
    wait_for(job, "Reason", "BadConstraints")
    assert show(job, "PriorityLong") == "0"
    controller.kill("after")
    controller.settle(job)
    assert len(set(racks_of(job))) == 1


def test_puts_back_what_it_changed_on_a_job_that_slurm_holds_back(controller):
    start("c1", "--licenses=solver")
    job = steered(2, "rackfit", "--licenses=solver", "--nodelist=b[1-2]", "--exclude=a1")
    controller.apply()
    assert show(job, "Reservation") in reservations()
    controller.kill("after")
    controller.apply_until(lambda: not reservations(), "it lets go")
    assert controller.reasons("withdraw") == {job: "Slurm holds it back: Licenses"}
    found = [show(job, column) for column in ("Reason", "Reservation", "ReqNodes")]
    assert (found, excluded(job)) == (["JobHeldUser", "", "b[1-2]"], "a1")
    controller.spare()
    controller.apply()
    assert (controller.orders(), reservations()) == ([], {})


def test_holds_a_job_again_that_slurm_does_not_start(controller):
    job = steered(4)
    controller.kill("before")
    controller.apply()
    controller.spare()
    scontrol("update", f"JobId={job}", "StartTime=now+1hour")
    controller.apply()
    assert f"scontrol release {job}" in controller.lines("changes")
    overdue = re.sub(r'"deadline": \d+', '"deadline": 0', controller.journal.read_text())
    controller.journal.write_text(overdue)
    controller.apply_until(lambda: not reservations(), "it lets go")
    assert controller.reasons("withdraw") == {job: "it has not started in time"}
    assert (show(job, "PriorityLong"), controller.orders()) == ("0", [])


def test_places_a_job_again_when_its_node_fails(controller):
    job = steered(4)
    controller.settle(job)
    wait_until(lambda: runs(job), "it has begun")
    scontrol("update", "NodeName=a4", "State=DOWN", "Reason=test")
    controller.settle(job)
    assert racks_of(job) in ("bbbb", "cccc")


def test_holds_a_requeued_job_until_it_fits(controller):
    job = steered(4)
    controller.settle(job)
    other = start("b1")
    start("c1")
    scontrol("update", "NodeName=a4", "State=DOWN", "Reason=test")
    controller.apply_until(lambda: show(job, "Reason") == "JobHeldUser", "it is held")
    run("scancel", other)
    controller.settle(job)
    assert racks_of(job) == "bbbb"


def test_lets_jobs_share_a_node(controller):
    jobs = [steered(1, whole=False) for _ in range(2)]
    controller.settle(*jobs)
    assert nodes_of(jobs[0]) == nodes_of(jobs[1])


def test_keeps_off_the_reservations_of_others(controller):
    reserve("theirs", "a1,b1")
    job = steered(4)
    controller.settle(job)
    assert (racks_of(job), reservations()) == ("cccc", {"theirs": "a1,b1"})


@pytest.mark.core
def test_leaves_alone_what_it_cannot_or_may_not_place(controller):
    plain = submit(1, "--hold", "--comment=not rackfit|\n|rackfit")
    reserve("theirs", "c4")
    stopped = start("a1", "--comment=rackfit")
    scontrol("requeuehold", stopped)
    barred = steered(1)
    scontrol("hold", barred)
    causes = {
        steered(5, "rackfit:slice=5"): "impossible",
        steered(3, "rackfit:slice=2"): "its 3 nodes are not a whole number",
        steered(1, "rackfit:$(date);\nx"): r"'$(date);\nx' is not slice=N",
        steered(1, "rackfit:signal=KILL"): "'signal=KILL' is not",
        steered(1, "rackfit", "--array=1-2"): "it is an array",
        steered(1, "rackfit", "--reservation=theirs"): "it has a reservation of its own",
        steered(2, "rackfit", "--constraint=[rack-a*1&rack-b*1]"): "constraint",
        steered(1, "rackfit", "--begin=now+1hour"): "it may not begin",
        steered(1, "rackfit", f"--dependency=after:{plain}"): "it may not begin",
        stopped: "it was requeued and held",
        barred: "an administrator has held it",
    }
    wait_for(stopped, "State", "PENDING")
    controller.apply()
    reasons = controller.reasons("wait")
    assert reasons.keys() == causes.keys()
    for job, cause in causes.items():
        assert cause in reasons[job]
    assert controller.lines("changes") == []


@pytest.mark.parametrize("when", [pytest.param("after", marks=pytest.mark.core), "before"])
def test_a_job_that_loses_a_node_comes_back_on_the_others_and_its_spare(controller, when):
    job = steered(3, "rackfit:spares=1")
    controller.kill(when)
    controller.settle(job)
    wait_until(lambda: runs(job), "it has begun")
    old = expand(nodes_of(job))
    rack = old[0][0]
    assert list(reservations().values()) == [f"{rack}[1-4]"]
    rival = submit(1, f"--constraint=rack-{rack}", "--priority=TOP", user="root")

    # This Slurm defers a requeued job for seconds, not minutes, and would then start it anywhere.
    reserve("meanwhile", ",".join(f"{other}[1-4]" for other in "abc" if other != rack))
    scontrol("update", f"NodeName={old[1]}", "State=DOWN", "Reason=test")
    controller.apply_until(lambda: show(job, "Reservation"), "it is sent back")
    scontrol("delete", "ReservationName=meanwhile")
    controller.apply_until(lambda: len(runs(job)) == 2, "it runs again")
    controller.settle(job)
    assert set(expand(nodes_of(job))) == set(expand(f"{rack}[1-4]")) - {old[1]}
    assert [line["by"] for line in controller.decisions("mend")] == [["spare"]]
    assert runs(rival) == []

    run("scancel", rival, job)
    controller.apply_until(lambda: not reservations(), "its nodes are free")


def test_renews_the_reservation_of_spares(controller):
    job = steered(2, "rackfit:spares=1")
    controller.settle(job)
    (name,) = reservations()
    scontrol("update", f"ReservationName={name}", "Duration=5")
    controller.apply()
    assert "Duration=01:0" in scontrol("show", "reservation", name)
