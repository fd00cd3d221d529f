"""Topologies, readers, and saving."""

import copy
import pickle

import pytest
import rackfit
from rackfit import Cluster, InvalidError, Text, Topology

BLOCKS = "BlockName=a Nodes=a[1-2]\nBlockName=b Nodes=b[1-2]\nBlockSizes=2\n"


def test_a_topology_is_a_mapping_of_names():
    racks = Topology({"east": {"r0": "n[1-2]", "r1": ["n3"]}}, ["block", "rack", "node"])
    assert racks.paths == {"n1": ("east", "r0"), "n2": ("east", "r0"), "n3": ("east", "r1")}
    assert Cluster(racks).topology == racks
    with pytest.raises(InvalidError, match="n1"):
        Topology({"r0": "n1", "r1": "n1"})


@pytest.mark.parametrize(
    ("racks", "nodes", "largest_slice"),
    [
        (rackfit.nvl72(2), 36, 18),
        (rackfit.nvl36x2(2), 36, 18),
        (rackfit.nvl_multi_rack(2, 2), 72, 36),
        (rackfit.hgx(3), 3, 1),
    ],
)
def test_a_preset_has_its_nvlink_domains(racks, nodes, largest_slice):
    assert len(racks.nodes) == nodes
    assert rackfit.place(Cluster(racks), nodes=largest_slice, slice=largest_slice)
    assert not rackfit.place(Cluster(racks), nodes=largest_slice + 1, slice=largest_slice + 1)


@pytest.mark.parametrize("racks", [0, -1, 2**31, 2**64])
def test_a_preset_of_no_possible_size_is_invalid(racks):
    with pytest.raises(InvalidError):
        rackfit.nvl72(racks)


def test_hostlists():
    assert rackfit.expand_hostlist("n[08-10]") == ["n08", "n09", "n10"]
    assert rackfit.compress_hostlist(["n08", "n09", "n10"]) == "n[08-10]"
    with pytest.raises(InvalidError):
        rackfit.expand_hostlist("n[2-1]")


def test_files_and_texts_are_read_together_and_followed(tmp_path):
    (tmp_path / "topology.conf").write_text(BLOCKS)
    waiting = "JobId=8 JobState=PENDING Reason=Resources NumNodes=2\n"
    jobs = Text("JobId=7 JobState=RUNNING NodeList=a1\n" + waiting)
    cluster = Cluster.read(tmp_path / "topology.conf", jobs)
    assert cluster.jobs["7"].nodes == ["a1"]
    assert cluster.queue["8"]["reason"] == "Resources"
    assert rackfit.place(cluster, id="8").nodes == ["b1", "b2"]

    changes = cluster.follow(Text("8 R b[1-2]\n"))
    assert (changes.started, changes.ended) == (["8"], ["7"])


def test_what_is_odd_is_a_warning_at_the_callers_line():
    with pytest.warns(UserWarning, match="lacks these nodes.*z9") as caught:
        Cluster.read(Text(BLOCKS), Text("a[1-2],b[1-2],z9 idle\n"))
    assert caught[0].filename == __file__


def test_a_fault_names_its_source_and_changes_nothing(fragmented, tmp_path):
    before = fragmented.state()
    with pytest.raises(InvalidError, match="sinfo:2"):
        fragmented.follow(Text("a1 down\na[2- idle\n", name="sinfo"))
    with pytest.raises(InvalidError, match="absent"):
        fragmented.follow(tmp_path / "absent")
    with pytest.raises(InvalidError, match="cannot write"):
        fragmented.save(tmp_path / "absent" / "state.json")
    assert fragmented.state() == before


def test_every_copy_is_whole_and_its_own(fragmented, tmp_path):
    fragmented.take(rackfit.plan_defrag(fragmented, nodes=4, slice=4), "train")
    fragmented.save(tmp_path / "state.json")
    for twin in (
        Cluster.read(tmp_path / "state.json"),
        Cluster.from_state(fragmented.state()),
        copy.copy(fragmented),
        copy.deepcopy(fragmented),
        pickle.loads(pickle.dumps(fragmented)),
    ):
        assert twin.state() == fragmented.state()
        twin.plans["train"].abandon()
        assert list(fragmented.plans) == ["train"]
