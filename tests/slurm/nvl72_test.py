"""Racks as an NVL72 site has them: 18 nodes of four GPUs, for jobs that ask for GPUs."""

import pytest
from jobs import needs_blocks, racks_of, show, start, steered, submit, wait_for
from local_slurm import LocalSlurm

pytestmark = needs_blocks

ALL_GPUS = "--gpus-per-node=4"


@pytest.fixture(scope="module")
def slurm():
    with LocalSlurm("abc", 18, gpus=4) as started:
        yield started


def test_makes_room_for_segments_of_16(controller):
    movable = ("--job-name=cheap", ALL_GPUS)
    small = [start(nodes, *movable, whole=False) for nodes in ("a[1-4]", "b[1-4]")]
    small.append(start("b5", "--job-name=cheap", "--gpus-per-node=1", whole=False))
    start("c[1-3]", ALL_GPUS, whole=False)
    large = submit(32, "--segment=16", ALL_GPUS, whole=False)
    wait_for(large, "Reason", "Resources")
    controller.settle(large, *small)
    assert racks_of(large) == "a" * 16 + "b" * 16
    assert [show(job, "RestartCnt") for job in small] == ["1", "1", "0"]


def test_steers_segments_with_a_spare_in_each_rack(controller):
    job = steered(32, "rackfit:segment=16,spares=1", "--segment=16", ALL_GPUS, whole=False)
    controller.settle(job)
    (placed,) = controller.decisions("place")
    assert racks_of(job) == "a" * 16 + "b" * 16
    assert placed["nodes"] == "a[1-16],b[1-16]"
    assert [node[0] for node in placed["spares"]] == ["a", "b"]
