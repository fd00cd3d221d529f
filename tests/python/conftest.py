import pytest
import rackfit


@pytest.fixture
def empty():
    """Racks a, b and c, of four nodes each."""
    return rackfit.Cluster(rackfit.Topology({rack: f"{rack}[1-4]" for rack in "abc"}))


@pytest.fixture
def fragmented(empty):
    """No rack is whole, and only the job on a can move."""
    empty.adopt("eval", "a[1-2]", slice=2, movable=True)
    empty.adopt("database", "b[1-2]")
    empty.adopt("cache", "c1")
    return empty
