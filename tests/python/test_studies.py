"""Packing, capacity and simulation."""

import pytest
import rackfit


@pytest.fixture
def history(tmp_path):
    path = tmp_path / "jobs.csv"
    path.write_text("submit,start,seconds,nodes\n0,0,1000,16\n10,1000,1000,16\n3000,3000,10,1\n")
    return path


def test_packing():
    sizes = [6, 5, 4, 3, 2]
    packed = rackfit.pack(iter(sizes), 10)
    assert [sum(sizes[at] for at in each) for each in packed.bins] == [10, 10]
    assert packed.optimal
    assert rackfit.pack([(1, 3), (1, 3)], (4, 4)).bins_used == 2
    assert rackfit.pack([11], 10).status == "impossible"
    with pytest.raises(rackfit.InvalidError, match="items"):
        rackfit.pack([-1], 10)


def test_capacity_is_of_a_topology_or_of_numbers():
    asked = {"unavailability": 0.02, "slice": 16}
    usable = rackfit.capacity(rackfit.nvl72(128), **asked).usable_nodes
    assert usable == rackfit.capacity(racks=128, rack_size=18, **asked).usable_nodes
    assert round(usable) == 2037


def test_a_simulation_depends_on_its_seed_alone():
    def run(seed):
        return rackfit.simulate(
            rackfit.nvl72(8), jobs=30, policies=["best_fit"], seeds=1, seed=seed
        ).policies

    assert run(1) == run(1) != run(2)


def test_a_history_is_replayed_and_sized(history):
    replayed = rackfit.replay(rackfit.nvl72(1), history, seeds=1)
    assert replayed.conclusion["verdict"] == "none"
    assert replayed.baseline_error["mean_wait"] == {"recorded": 330, "baseline": 330}
    assert rackfit.size(trace=history, wait=0, slices=[16], seeds=1).racks == 2
