"""What the controller sees of the jobs that run, and which it will not move."""

import subprocess

import pytest
from jobs import (
    blocked,
    expand,
    nodes_of,
    reserve,
    scontrol,
    show,
    start,
    steered,
    submit,
    wait_for,
)
from local_slurm import run, wait_until

MOVABLE = "--job-name=cheap"


@pytest.mark.core
def test_pins_what_it_cannot_move_and_says_why(controller):
    reserve("theirs", "a4")
    awaited = start("b2", MOVABLE)
    successor = submit(1, f"--dependency=afterany:{awaited}")
    single = start("b3", "--job-name=dear")
    twin = submit(1, "--job-name=dear", "--dependency=singleton")
    suspended = start("b1", MOVABLE)
    causes = {
        start("a1", MOVABLE, "--no-requeue"): "it may not be requeued",
        submit(1, MOVABLE, "--nodelist=a2"): "it asks for nodes by name",
        submit(1, MOVABLE, "--reservation=theirs"): "it has a reservation of its own",
        awaited: f"job {successor} depends on it",
        single: f"job {twin} depends on it",
        suspended: "it is suspended",
    }
    part = ("-N1", MOVABLE, "--constraint=rack-c")
    mixed = run("sbatch", "--parsable", "-o/dev/null", "--wrap=sleep 900", *part, ":", *part)
    causes[mixed] = causes[str(int(mixed) + 1)] = "it is a part of a heterogeneous job"
    granted = subprocess.check_output(
        ["salloc", "--no-shell", MOVABLE, "--nodelist=a3"], stderr=subprocess.STDOUT, text=True
    )
    causes[granted.partition("job allocation ")[2].split()[0]] = "it is interactive"
    wait_until(lambda: all(map(nodes_of, causes)), "all run")
    scontrol("suspend", suspended)
    large = steered(4)

    controller.apply("--grace=60")
    assert controller.reasons("pin") == causes
    assert "no move helps" in controller.reasons("wait")[large]
    assert controller.lines("changes") == []


def test_moves_no_job_that_shares_its_node_with_a_pinned_one(controller):
    start("a1", "--comment=rackfit")
    start("b1")
    start("c1", MOVABLE, whole=False)
    neighbour = start("c1", whole=False)
    large = blocked()
    controller.apply()
    assert "no move helps" in controller.reasons("wait")[large]
    assert controller.lines("changes") == []

    scontrol("update", f"JobId={neighbour}", "Name=cheap")
    controller.settle(large, neighbour)
    assert nodes_of(large) == "c[1-4]"
    assert len(run("squeue", "--noheader", "--states=running").splitlines()) == 5


def test_moves_one_task_of_an_array_and_no_other(controller):
    start("b1")
    start("c1")
    array = submit(1, MOVABLE, "--array=1-2", "--hold")
    for task, node in ((1, "b2"), (2, "a1")):
        reserve(node, node)
        scontrol("update", f"JobId={array}_{task}", f"ReservationName={node}")
        scontrol("release", f"{array}_{task}")
        wait_for(f"{array}_{task}", "State", "RUNNING")
        scontrol("update", f"JobId={array}_{task}", "ReservationName=")
        scontrol("delete", f"ReservationName={node}")
    large = blocked()
    controller.flags += ["--grace=1", "--signal=B:USR1"]
    controller.settle(large, f"{array}_2")
    # The last task has the number of the whole array.
    assert list(controller.decisions("make_room")[0]["moves"]) == [array]
    assert [show(f"{array}_{task}", "RestartCnt") for task in (1, 2)] == ["0", "1"]


def test_a_job_moves_only_within_its_partition(controller):
    start("a1")
    start("c1")
    job = start("b1", MOVABLE, "--partition=b")
    large = blocked()
    controller.apply()
    assert "no move helps" in controller.reasons("wait")[large]
    assert (controller.lines("changes"), nodes_of(job)) == ([], "b1")


def test_leaves_the_jobs_of_another_topology_alone(controller):
    """Slurm has several from 25.05 on, so the partition's is added to what scontrol prints."""
    scontrol_script = (controller.folder / "scontrol").read_text()
    marked = '"$@" | sed "/^PartitionName=b /s/$/ Topology=other/"'
    controller.write("scontrol", scontrol_script.replace('"$@"', marked))
    blocks = "".join(f"      - {{block: {rack}, nodes: '{rack}[1-4]'}}\n" for rack in "abc")
    topologies = controller.write(
        "topology.yaml",
        "- {topology: other, cluster_default: true, flat: true}\n"
        f"- topology: racks\n  block:\n    block_sizes: [4]\n    blocks:\n{blocks}",
    )
    controller.flags += [f"--topology-file={topologies}", "--topology=racks"]
    running = start("b1", MOVABLE, "--partition=b")
    waiting, served = steered(1, "rackfit", "--partition=b"), steered(4)
    controller.settle(served)
    cause = "its partition has the topology other"
    assert controller.reasons("pin") == {running: cause}
    assert controller.reasons("wait") == {waiting: cause}


def test_a_users_text_stays_text(controller):
    text = f"x\nJobId=9 JobState=RUNNING NodeList=c[3-4] \"'\\ $(touch {controller.folder}/ran) é"
    cheap = start("a1", "--job-name=cheap", f"--comment={text}")
    start("b1", f"--job-name={text}", f"--comment={text}\udcff")
    start("c1", "--comment=x\nrackfit:movable")
    large = blocked(f"--comment={text}")
    controller.settle(large, cheap)
    assert expand(nodes_of(large)) == ["a1", "a2", "a3", "a4"]
    assert not (controller.folder / "ran").exists()
    assert not any("JobState" in line for line in controller.lines("changes"))
