"""Placement, gangs, refusals, and the changes that bear on them."""

import pickle

import pytest
import rackfit
from rackfit import InvalidError, RefusedError, place


def test_a_job_is_placed_by_name_and_then_committed():
    cluster = rackfit.Cluster(rackfit.nvl72(128))
    placed = place(cluster, nodes=128, slice=16, spares=1)
    assert cluster.jobs == {}
    cluster.commit("train", placed)
    assert (len(placed.nodes), len(placed.spares), placed.span["rack"]) == (128, 8, 8)
    paths = cluster.topology.paths
    assert [len({paths[node] for node in each}) for each in placed.slices] == [1] * 8
    assert cluster.jobs["train"].nodes == placed.nodes
    assert cluster.release("train")
    assert not cluster.release("train")


def test_a_refusal_is_false_and_says_why(fragmented):
    refusal = place(fragmented, nodes=4, slice=4)
    assert not refusal
    assert str(refusal).startswith("blocked: the slice does not fit; rack c is 1 node short")
    assert (refusal.largest_slice, refusal.ruled_out["busy"]) == (3, 5)
    assert place(fragmented, nodes=4096).status == "impossible"
    with pytest.raises(AttributeError, match="blocked: the slice does not fit"):
        _ = refusal.nodes


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        ({"nodes": 3, "slice": 2}, "slice"),
        ({"nodes": -1}, "nodes"),
        ({"nodes": "4"}, "nodes"),
        ({"nodes": float("nan")}, "float"),
        ({"nodes": 1, "colour": 1}, "colour"),
        ({"nodes": 1, "within": "hall"}, "hall"),
        ({"nodes": 1, "avoid": ["z9"]}, "z9"),
    ],
)
def test_bad_input_raises_and_names_its_cause(empty, job, cause):
    with pytest.raises(InvalidError, match=cause) as caught:
        place(empty, **job)
    assert isinstance(caught.value, ValueError)


def test_a_value_of_no_usable_type_is_a_type_error(empty):
    with pytest.raises(TypeError, match="bytes"):
        place(empty, nodes=1, avoid=b"a1")


def test_a_stale_placement_raises_and_changes_nothing(empty):
    placed = place(empty, nodes=4, slice=4)
    empty.commit("first", placed)
    with pytest.raises(RefusedError, match="conflict") as caught:
        empty.commit("second", placed)
    assert pickle.loads(pickle.dumps(caught.value)).refusal.status == "conflict"
    with pytest.raises(InvalidError, match="in use"):
        empty.commit("first", place(empty, nodes=1))
    assert list(empty.jobs) == ["first"]


def test_a_refusal_cannot_be_entered(empty):
    refusal = place(empty, nodes=13)
    for enter in (
        lambda: empty.commit("job", refusal),
        lambda: empty.adopt("job", refusal),
        lambda: empty.apply(refusal),
        lambda: empty.take(refusal, "job"),
    ):
        with pytest.raises(RefusedError, match="impossible"):
            enter()


def test_a_gang_is_placed_whole_or_not_at_all(fragmented):
    roles = [{"nodes": 2, "slice": 2}, {"nodes": 1}]
    placed = place(fragmented, roles=roles, within="rack")
    assert [len(role.nodes) for role in placed.roles] == [2, 1]
    assert sorted(placed.nodes) == ["c2", "c3", "c4"]
    fragmented.commit("serve", placed)
    assert not place(fragmented, roles=roles, within="rack")


def test_a_batch_takes_the_most_value_and_changes_nothing(fragmented):
    jobs = {"large": {"nodes": 3, "slice": 3}, "dear": {"nodes": 3, "slice": 3}}
    chosen = rackfit.place_batch(fragmented, jobs, values={"dear": 9})
    assert list(chosen) == ["dear"]
    fragmented.commit("dear", chosen["dear"])
    assert fragmented.jobs["dear"].nodes == ["c2", "c3", "c4"]


def test_ranks_share_a_node(empty):
    empty.equip(gpus=4)
    (role,) = place(empty, nodes=2, portion={"gpus": 2}).roles
    assert (role.nodes, role.gpus) == (["a1", "a1"], [[0, 1], [2, 3]])


def test_tags_cordons_and_holds_steer_a_job(empty):
    def nodes(**job):
        placed = place(empty, nodes=4, slice=4, **job)
        return placed.nodes[0] if placed else None

    empty.tag("fast", domains=["c"])
    assert nodes(selector={"all_of": {"fast"}}) == "c1"
    assert nodes(avoid=(name for name in ["a1"])) == "b1"
    empty.cordon("a1,c1", reason="cable")
    empty.hold("team", domains=["b"], owner="ann")
    assert (nodes(), nodes(owner="ann"), nodes(hold="team")) == (None, "b1", "b1")
    empty.uncordon(["c1"], reason="cable")
    assert nodes() == "c1"
    assert empty.release_hold("team")


def test_a_placement_is_committed_under_its_time_and_its_hold(empty):
    empty.hold("later", "a[1-4],b[1-4],c[1-4]", start=100)
    empty.commit("short", place(empty, nodes=12, duration=50, now=0))
    assert rackfit.earliest(empty, nodes=1, duration=10, now=0)["from"] == 50
    empty.release("short")
    empty.commit("own", place(empty, nodes=1, hold="later"))
    assert list(empty.jobs) == ["own"]


def test_a_running_job_grows_and_gets_other_rules(fragmented):
    assert fragmented.grow("eval", 2).placement == ["a1", "a2", "a3", "a4"]
    assert not fragmented.grow("eval", 8)
    assert [each["slice"] for each in fragmented.set_terms("eval", avoid="a4")] == [1]
    assert fragmented.set_terms("eval", avoid=None) == []
