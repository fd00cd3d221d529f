"""Reasons that a real Slurm shows too briefly for a test to catch."""

import pytest
from rackfit.controller.slurm.listing import SlurmJob
from rackfit.controller.slurm.queue import why_barred


@pytest.mark.core
@pytest.mark.parametrize(
    ("reason", "restarts", "is_barred"),
    [
        ("NonZeroExitCode", 1, False),
        ("RaisedSignal", 1, False),
        ("NodeDown", 1, False),
        ("NodeDown", 0, True),
        ("Licenses", 1, True),
    ],
)
def test_the_end_of_its_last_run_does_not_hold_a_job_back(reason, restarts, is_barred):
    fields = {"job_id": 1, "job_state": ["PENDING"], "priority": 1}
    job = SlurmJob(fields | {"state_reason": reason, "restart_cnt": restarts})
    assert bool(why_barred(job, {})) == is_barred
