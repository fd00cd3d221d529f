import pytest
from control_plane import ControlPlane
from machines import Machines
from sites import Site


@pytest.fixture(scope="session")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("plane")) as started:
        yield started


@pytest.fixture(scope="session")
def chart(plane):
    installed = plane.install_chart("--set=apply=true")
    plane.await_gate()
    return installed


@pytest.fixture(scope="session")
def machines(plane):
    return Machines(plane.kubeconfig)


@pytest.fixture
def empty_site(plane, machines, chart, tmp_path):
    made = Site(plane, machines, chart, tmp_path)
    yield made
    logs = [controller.log.read_text() for controller in made.controllers]
    made.clear()
    assert not any("Traceback" in log or "is forbidden" in log for log in logs)


@pytest.fixture
def site(empty_site):
    """Three racks of four nodes."""
    empty_site.machines.add_racks(3, 4)
    return empty_site
