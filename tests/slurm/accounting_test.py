"""With slurmdbd, which is where Slurm keeps operators and limits."""

import os
import subprocess

import pytest
from jobs import (
    blocked,
    closed_nodes,
    fragment,
    nodes_of,
    reservations,
    runs,
    show,
    start,
    steered,
    submit_large,
    wait_for,
)
from local_slurm import LocalSlurm, has_blocks, run, wait_until

pytestmark = pytest.mark.skipif(
    has_blocks(), reason="Debian 13's slurmdbd ends at its first query, with MariaDB's error 5027"
)

ACCOUNTING = """\
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStorageEnforce=associations,limits,qos
PrivateData=jobs,reservations
"""

SLURMDBD = """\
ArchiveDir={folder}
AuthType=auth/none
DbdHost=localhost
SlurmUser=root
PidFile={folder}/slurmdbd.pid
PluginDir={plugins}
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
"""

ADMINISTRATOR, OPERATOR, USER = "sys", "daemon", "bin"  # Debian has these accounts.


def succeeds(*command):
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


@pytest.fixture(scope="module")
def slurm():
    made = LocalSlurm("abc", 4, ACCOUNTING)
    folder = made.folder
    settings = folder / "slurmdbd.conf"
    settings.write_text(SLURMDBD.format(folder=folder, plugins=os.environ["SLURM_PLUGINS"]))
    settings.chmod(0o600)
    database = ("--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", "--user=root")
    run("mariadb-install-db", *database, "--force", "--auth-root-authentication-method=normal")
    made.start("mariadbd", "mariadbd", *database, f"--socket={folder}/mariadbd.socket")
    made.start("slurmdbd", "slurmdbd", "-D")
    wait_until(lambda: succeeds("sacctmgr", "show", "cluster"), "slurmdbd is up")
    for words in (
        "cluster local",
        "qos small MaxTRESPerUser=node=2",
        "account all QOS=normal,small DefaultQOS=normal",
        f"user nobody,{USER} Account=all",
        f"user {OPERATOR} Account=all AdminLevel=Operator",
        f"user {ADMINISTRATOR} Account=all AdminLevel=Administrator",
    ):
        run("sacctmgr", "--immediate", "add", *words.split())
    with made:
        yield made


def act_as(controller, user):
    controller.write("before", f'AS="setpriv --reuid={user} --regid={user} --clear-groups"')


def test_an_operator_can_make_room_steer_and_keep_spares(controller):
    act_as(controller, OPERATOR)
    cheap, _, _ = fragment(trap="echo saved >>$F; exit")
    large = blocked()
    controller.flags += ["--grace=600", "--signal=B:USR1"]
    controller.settle(large, cheap)
    assert (nodes_of(large), runs(cheap)[:2]) == ("a[1-4]", ["a[1-2]", "saved"])

    spared = steered(2, "rackfit:spares=1")
    controller.settle(spared)
    assert list(reservations().values()) == ["b[2-4]"]
    controller.apply("--remove")
    assert reservations() == {}


def test_maintenance_stops_nobody_until_it_has_an_administrator(controller):
    act_as(controller, OPERATOR)
    job = start("a1", "--job-name=cheap")
    controller.flags += ["--maintain=firmware", "--rack=a", "--hook=/bin/true"]
    for _ in range(3):
        assert "State=DRAIN" in (printed := controller.apply())
    assert "Invalid user id" in printed
    assert (closed_nodes(), show(job, "RestartCnt"), controller.decisions("hook")) == ({}, "0", [])

    act_as(controller, ADMINISTRATOR)
    controller.apply_until(
        lambda: controller.decisions("hook") and not closed_nodes(), "it is done"
    )
    assert show(job, "RestartCnt") == "1"


def test_a_user_who_may_not_see_the_jobs_changes_nothing(controller):
    act_as(controller, USER)
    fragment()
    blocked()
    assert "lists no jobs, though nodes are busy" in controller.apply(status=1)
    assert controller.lines("changes") == []


def test_makes_no_room_for_a_job_that_is_over_its_limit(controller):
    fragment()
    large = submit_large("--qos=small")
    wait_for(large, "Reason", "QOSMaxNodePerUserLimit")
    controller.apply()
    assert controller.lines("changes") == []
