"""A real Slurm on this machine, in a folder of its own. Start it through `sandbox.sh`."""

import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

# With Slurm's own delays, a requeued job waits for minutes. Without them, for seconds.
CONFIGURATION = """\
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5
SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
MessageTimeout=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=1
MailProg=/bin/true
TopologyPlugin=topology/{plugin}
StateSaveLocation={folder}/slurmctld
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
{nodes}
PartitionName=all Nodes=ALL Default=YES
"""


def run(*command: str, user: str | None = None) -> str:
    return subprocess.check_output(command, cwd="/", user=user, text=True).strip()


def wait_until(condition: Callable[[], object], what: str, seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain until {what}\n{run('squeue', '-l')}")
        time.sleep(0.3)


class LocalSlurm:
    """Racks a, b and so on, of nodes a1, a2 and so on. They are blocks if this Slurm has those."""

    def __init__(self, folder: Path, racks: str, size: int, more: str = "") -> None:
        # The daemons authenticate nobody, and they bind to the address of the host's name.
        links = run("ip", "-oneline", "link", "show", "up").splitlines()
        if len(links) > 1 or socket.gethostname() != "localhost":
            raise OSError("this must run in a network of its own: start it with sandbox.sh")
        self.folder = folder
        self.nodes = [f"{rack}{slot}" for rack in racks for slot in range(1, size + 1)]
        self.has_blocks = run("slurmctld", "-V").split()[-1] >= "23.11"
        self._daemons: dict[str, subprocess.Popen[bytes]] = {}
        folder.chmod(0o755)  # Jobs run as another user.

        kind = "Block" if self.has_blocks else "Switch"
        lines = [f"{kind}Name={rack} Nodes={rack}[1-{size}]" for rack in racks]
        top = f"SwitchName=top Switches={','.join(racks)}"
        lines.append(f"BlockSizes={size}" if self.has_blocks else top)
        (folder / "topology.conf").write_text("\n".join(lines) + "\n")
        (folder / "cgroup.conf").write_text("CgroupPlugin=disabled\n" if self.has_blocks else "")
        nodes = "\n".join(
            f"NodeName={node} NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 Port={port} "
            f"Features=rack-{node[0]}"
            for port, node in enumerate(self.nodes, 7001)
        )
        plugin = "block" if self.has_blocks else "tree"
        text = CONFIGURATION.format(folder=folder, plugin=plugin, nodes=nodes)
        (folder / "slurm.conf").write_text(text + more)
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")

    def __enter__(self) -> "LocalSlurm":
        self.start_controller()
        for node in self.nodes:
            self._start(node, "slurmd", "-D", "-N", node)
        wait_until(self.is_idle, "the nodes are up")
        return self

    def __exit__(self, *_: object) -> None:
        for daemon in self._daemons.values():
            daemon.terminate()
        for daemon in self._daemons.values():
            daemon.wait()

    def start_controller(self) -> None:
        self._start("slurmctld", "slurmctld", "-D")

    def stop_controller(self) -> None:
        daemon = self._daemons.pop("slurmctld")
        daemon.terminate()
        daemon.wait()

    def is_idle(self) -> bool:
        for name, daemon in self._daemons.items():
            if daemon.poll() is not None:
                raise OSError((self.folder / f"{name}.log").read_text())
        return set(run("sinfo", "--noheader", "--format=%T").split()) == {"idle"}

    def _start(self, name: str, *command: str) -> None:
        (self.folder / name).mkdir(exist_ok=True)
        with (self.folder / f"{name}.log").open("a") as log:
            self._daemons[name] = subprocess.Popen(command, stdout=log, stderr=log)
