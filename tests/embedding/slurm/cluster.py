"""A real Slurm, with three racks of four nodes, in a folder of its own."""

import os
import socket
import subprocess
import time

RACKS = "abc"
NODES = [f"{rack}{slot}" for rack in RACKS for slot in range(1, 5)]

# With Slurm's own delays, a requeued job waits for minutes. Without them, for seconds.
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5
SchedulerParameters=sched_interval=1,batch_sched_delay=0
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
StateSaveLocation={folder}/slurmctld
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
NodeName=a[1-4] NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 Port=7001-7004
NodeName=b[1-4] NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 Port=7005-7008
NodeName=c[1-4] NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 Port=7009-7012 Features=new
PartitionName=all Nodes=ALL Default=YES
PartitionName=b Nodes=b[1-4]
"""


def run(*command, user=None):
    return subprocess.check_output(command, cwd="/", user=user, text=True).strip()


def wait_until(condition, what):
    """The limit only ends a test that would hang."""
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain until {what}\n{run('squeue', '-l')}"
        time.sleep(0.3)


class Cluster:
    def __init__(self, folder):
        # The daemons authenticate nobody, and they bind to the address of the host's name.
        is_alone = len(run("ip", "-oneline", "link", "show", "up").splitlines()) == 1
        assert is_alone and socket.gethostname() == "localhost", "start this with run.sh beside it"
        self.folder = folder
        folder.chmod(0o755)  # Jobs run as another user.
        self.daemons = {}
        self.topology = folder / "topology.conf"
        racks = "".join(f"SwitchName={r} Nodes={r}[1-4]\n" for r in RACKS)
        self.topology.write_text(f"{racks}SwitchName=top Switches={','.join(RACKS)}\n")
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")

    def start(self):
        self._start("slurmctld", "slurmctld", "-D")
        for node in NODES:
            self._start(node, "slurmd", "-D", "-N", node)
        wait_until(self._is_idle, "the nodes are up")

    def clear(self):
        run("scancel", "--partition=all")
        run("scancel", "--partition=b")
        wait_until(lambda: not run("squeue", "--noheader"), "the jobs have ended")
        for line in run("scontrol", "--oneliner", "show", "reservations").splitlines():
            if line.startswith("ReservationName="):  # Slurm may have purged it since.
                subprocess.run(["scontrol", "delete", line.split()[0]], check=False)
        if unwell := run("sinfo", "--noheader", "--states=down,drain", "--format=%N"):
            run("scontrol", "update", f"NodeName={unwell}", "State=RESUME")
        wait_until(self._is_idle, "the nodes are idle")

    def stop(self):
        for daemon in self.daemons.values():
            daemon.terminate()
        for daemon in self.daemons.values():
            daemon.wait()

    def _start(self, name, *command):
        (self.folder / name).mkdir()
        with (self.folder / f"{name}.log").open("w") as log:
            self.daemons[name] = subprocess.Popen(command, stdout=log, stderr=log)

    def _is_idle(self):
        for name, daemon in self.daemons.items():
            assert daemon.poll() is None, (self.folder / f"{name}.log").read_text()
        return set(run("sinfo", "--noheader", "--format=%T").split()) == {"idle"}
