import pytest
from local_slurm import LocalSlurm

pytest.register_assert_rewrite("controller", "jobs")

from controller import Controller  # noqa: E402
from jobs import clear  # noqa: E402


@pytest.fixture(scope="module")
def slurm():
    """Three racks of four nodes."""
    partitions = "".join(f"PartitionName={rack} Nodes={rack}[1-4]\n" for rack in "bc")
    with LocalSlurm("abc", 4, f"{partitions}Licenses=solver:1\n") as started:
        yield started


@pytest.fixture
def controller(slurm):
    made = Controller()
    yield made
    made.close()
    clear(slurm)
