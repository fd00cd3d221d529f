"""A real Kubernetes control plane on loopback, in a folder of its own. `setup.sh` installs it."""

import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

CHART = Path(__file__).with_name("chart")

_CONTROLLERS = "job,replicaset,disruption,garbagecollector,serviceaccount,nodelifecycle"


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain until {what}")
        time.sleep(0.1)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class ControlPlane:
    """Its keys and tokens are made afresh. `kubeconfig` is an administrator's."""

    def __init__(self, folder: Path) -> None:
        folder.chmod(0o700)
        self.folder = folder
        self.port = free_port()
        self.certificate = folder / "apiserver.crt"
        self._etcd = f"http://127.0.0.1:{free_port()}"
        self._servers: dict[str, subprocess.Popen[bytes]] = {}
        token = secrets.token_hex(16)
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        self.kubeconfig = self.write_kubeconfig("admin", token)

    def __enter__(self) -> Self:
        try:
            self._start_all()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in reversed(list(self._servers)):
            self.stop(name)

    def write_kubeconfig(self, name: str, token: str, server: str = "") -> Path:
        cluster = {"server": server or f"https://127.0.0.1:{self.port}"}
        if not server:
            cluster["certificate-authority"] = str(self.certificate)
        settings = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "local", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": name}}],
            "current-context": "local",
        }
        path = self.folder / f"{name}.kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps(settings))
        return path

    def run(self, *command: str | Path, given: str | None = None) -> str:
        """kubectl or helm, as the administrator. Their caches stay in the folder."""
        home = {"HOME": str(self.folder), "KUBECONFIG": str(self.kubeconfig)}
        environment = {"PATH": os.environ["PATH"]} | home
        done = subprocess.run(
            command, input=given, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise OSError(f"{command[0]}: {done.stderr.strip()}")
        return done.stdout

    def install_chart(self, *values: str) -> tuple[list[str], str]:
        """No kubelet runs its container, so this gives its arguments and its account's token."""
        release = ("rackfit", CHART, "--namespace=rackfit", "--create-namespace")
        self.run("helm", "upgrade", "--install", *release, *values)
        own = ("--namespace=rackfit", "rackfit-controller")
        path = "--output=jsonpath={.spec.template.spec.containers[0].args}"
        arguments = json.loads(self.run("kubectl", "get", "deployment", *own, path))
        return arguments, self.run("kubectl", "create", "token", "--duration=24h", *own).strip()

    def await_gate(self) -> None:
        """The API server takes a moment to load the chart's admission policy."""
        probe = ("run", "probe", "--image=none", "--labels=rackfit/managed=true")
        trial = ("kubectl", *probe, "--dry-run=server", "--output=json")

        def is_gated() -> bool:
            with suppress(OSError):
                return "rackfit/placement" in self.run(*trial)
            return False

        wait_until(is_gated, "pods are gated")

    def start_api_server(self) -> None:
        key = self.folder / "accounts.key"
        self._start(
            "kube-apiserver",
            *(f"--etcd-servers={self._etcd}", f"--cert-dir={self.folder}"),
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
            *(f"--secure-port={self.port}", "--endpoint-reconciler-type=none"),
            *(f"--token-auth-file={self.folder}/tokens.csv", "--authorization-mode=RBAC"),
            *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
            *("--service-account-issuer=rackfit", "--service-cluster-ip-range=10.0.0.0/24"),
            "--disable-admission-plugins=TaintNodesByCondition",  # New nodes are ready at once.
            "--feature-gates=MutatingAdmissionPolicy=true",
            "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
        )
        wait_until(lambda: self._answers("--raw=/readyz"), "the API server is ready")

    def stop(self, name: str) -> None:
        server = self._servers.pop(name)
        server.kill()
        server.wait()

    def _start_all(self) -> None:
        self.run("openssl", "genrsa", "-out", self.folder / "accounts.key", "2048")
        peers = f"http://127.0.0.1:{free_port()}"
        self._start(
            "etcd",
            *(f"--data-dir={self.folder}/etcd", f"--initial-cluster=default={peers}"),
            *(f"--listen-client-urls={self._etcd}", f"--advertise-client-urls={self._etcd}"),
            *(f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"),
        )
        self.start_api_server()
        client = (f"--kubeconfig={self.kubeconfig}", "--kube-api-qps=500", "--kube-api-burst=500")
        alone = (*client, "--secure-port=0", "--leader-elect=false")
        no_heartbeats = "--node-monitor-grace-period=1000h"
        self._start(
            "kube-controller-manager", *alone, f"--controllers={_CONTROLLERS}", no_heartbeats
        )
        self._start("kube-scheduler", *alone)
        wait_until(lambda: self._answers("serviceaccount", "default"), "pods can be made")

    def _start(self, name: str, *flags: str) -> None:
        with (self.folder / f"{name}.log").open("a") as log:
            self._servers[name] = subprocess.Popen([name, *flags], stdout=log, stderr=log)

    def _answers(self, *what: str) -> bool:
        for name, server in self._servers.items():
            if server.poll() is not None:
                raise OSError((self.folder / f"{name}.log").read_text()[-2000:])
        try:
            return bool(self.run("kubectl", "get", *what))
        except OSError:
            return False
