"""The controller as a service: what it asks of Slurm, and what it does when Slurm is unwell."""

import json
import re
import signal
import urllib.request
from pathlib import Path

import pytest
from jobs import (
    blocked,
    closed_nodes,
    fragment,
    nodes_of,
    racks_of,
    reservations,
    scontrol,
    show,
    start,
    steered,
    submit,
    wait_for,
)
from local_slurm import run, wait_until


def metric(controller, name):
    found = re.search(r"are on port (\d+)", "\n".join(controller.lines("log")))
    if not found:
        return 0
    with urllib.request.urlopen(f"http://127.0.0.1:{found[1]}/metrics") as page:
        return float(re.search(rf"^{name} (\S+)", page.read().decode(), re.MULTILINE)[1])


@pytest.mark.core
def test_a_round_makes_five_queries_however_many_jobs_there_are(controller):
    controller.apply()
    idle = controller.lines("queries")
    assert len(idle) == 5
    start("a[1-4]")
    for _ in range(30):
        submit(12)
    controller.apply()
    assert controller.lines("queries") == idle * 2


@pytest.mark.parametrize("trouble", ["down", "slow"])
def test_waits_for_slurmctld_with_a_plan_under_way(slurm, controller, trouble):
    cheap, _, _ = fragment()
    large = blocked()
    controller.apply()
    orders = controller.orders()
    if trouble == "down":
        slurm.stop("slurmctld")
    else:
        slurm.daemons["slurmctld"].send_signal(signal.SIGSTOP)
    try:
        daemon = controller.serve()
        wait_until(lambda: metric(controller, "rackfit_failed_rounds_total"), "a round has failed")
        assert (daemon.poll(), controller.orders()) == (None, orders)
    finally:
        if trouble == "down":
            slurm.start("slurmctld", "slurmctld", "-D")
        else:
            slurm.daemons["slurmctld"].send_signal(signal.SIGCONT)
    wait_until(lambda: controller.is_settled(large, cheap), "both run")
    assert (nodes_of(large), nodes_of(cheap)) == ("a[1-4]", "c[3-4]")
    assert metric(controller, "rackfit_moves_total") == 1
    assert controller.decisions("withdraw") == []


def test_a_change_that_slurmctld_misses_is_tried_again(slurm, controller):
    job = steered(4)
    pid = slurm.daemons["slurmctld"].pid
    controller.write("before", f"[ $kind = queries ] || kill -STOP {pid}")
    try:
        controller.apply(status=1)
    finally:
        slurm.daemons["slurmctld"].send_signal(signal.SIGCONT)
    controller.spare()
    controller.settle(job)
    assert (racks_of(job), controller.decisions("withdraw")) == ("aaaa", [])


@pytest.mark.core
def test_takes_no_empty_or_failed_listing_for_an_empty_cluster(controller):
    fragment()
    blocked()
    controller.apply()
    before = (controller.journal.read_text(), controller.lines("changes"))
    no_jobs = json.dumps({"jobs": [], "errors": []})
    for call, answer, complaint in (
        ("squeue*", "exit 0", "has not printed a list of jobs"),
        ("squeue*", "echo broken >&2; exit 1", "broken"),
        ("squeue*", f"echo '{no_jobs}'; exit 0", "lists no jobs, though nodes are busy"),
        ("squeue*", """echo '{"jobs": [], "errors": ["lost"]}'; exit 0""", "lost"),
        ("*nodes", "echo No nodes in the system; exit 0", "lists no nodes"),
        ("*partitions", "exit 0", "has printed nothing"),
        ("*reservations", "exit 0", "has printed nothing"),
        ("*topology", "exit 0", "shows no topology"),
    ):
        controller.write("before", f'case "$call" in {call}) {answer} ;; esac')
        assert complaint in controller.apply(status=1)
    assert (controller.journal.read_text(), controller.lines("changes")) == before


@pytest.mark.core
def test_allows_one_instance_at_a_time(controller):
    controller.serve()
    wait_until(lambda: controller.lines("queries"), "the first is at work")
    assert "another controller" in controller.apply(status=1)
    controller.report()


def test_the_command_of_the_systemd_unit_reports_until_it_is_told_to_apply(controller):
    examples = Path(__file__).parents[2] / "examples/slurm"
    unit = (examples / "rackfit-controller.service").read_text().replace("\\\n", "")
    command = re.search("^ExecStart=(.*)", unit, re.MULTILINE)[1]
    command = command.replace("/etc/rackfit", str(examples))
    job = steered(4)
    for flags, applied in (("--once", False), ("--once --apply", True)):
        given = (f"STATE_DIRECTORY={controller.folder}", f"FLAGS={flags}")
        decision = json.loads(run("env", *given, "sh", "-c", command))
        assert (decision["job"], decision["applied"]) == (job, applied)
    assert [order["job"] for order in controller.orders()] == [job]


@pytest.mark.core
def test_refuses_bad_input(controller):
    steered(1)
    assert "is not such as USR1" in controller.apply("--signal=USR3", status=1)
    assert "is not a file" in controller.apply("--rules=/run/none", status=1)
    assert "needs --topology-file" in controller.apply("--topology=racks", status=1)
    wrong = controller.write("wrong.yaml", "job_rules: [{name: x, movabel: true}]")
    assert "movabel" in controller.apply(f"--rules={wrong}", status=1)
    for damaged in ("{}", "[", '{"format": 3}'):
        controller.journal.write_text(damaged)
        assert "is not a journal" in controller.apply(status=1)
    controller.journal = None
    assert "--apply needs --journal" in controller.apply(status=2)
    assert controller.lines("changes") == []


def test_remove_undoes_a_plan_and_frees_spares(controller):
    spared = steered(2, "rackfit:spares=1", "--constraint=rack-c")
    controller.settle(spared)
    cheap = start("a1", "--job-name=cheap")
    start("b1")
    large = blocked()
    controller.apply()
    kept = reservations()
    assert len(kept) == 3

    assert controller.report("--remove").count("would delete the reservation") == 3
    assert reservations() == kept
    controller.apply("--remove")
    assert (reservations(), controller.orders(), closed_nodes()) == ({}, [], {})
    assert [show(job, "Reservation") for job in (large, cheap)] == ["", ""]
    assert (nodes_of(cheap), show(large, "State")) == ("a1", "PENDING")
    assert show(large, "PriorityLong") != "0"


def test_remove_loses_no_job_that_it_has_signalled_or_held(controller):
    held = steered(2, "rackfit", "--partition=b")
    controller.settle(held)
    scontrol("update", "NodeName=b[2-4]", "State=DOWN", "Reason=test")
    controller.apply_until(lambda: show(held, "Reason") == "JobHeldUser", "it is held")
    cheap = start("a1", "--job-name=cheap", trap="exit 1")
    start("c1")
    steered(4)
    controller.flags += ["--grace=600", "--signal=B:USR1"]
    controller.apply()
    controller.apply()
    wait_for(cheap, "State", "FAILED")

    controller.apply("--remove")
    scontrol("update", "NodeName=b[2-4]", "State=RESUME")
    wait_until(lambda: nodes_of(held) and nodes_of(cheap), "both run again")
    assert reservations() == {}
