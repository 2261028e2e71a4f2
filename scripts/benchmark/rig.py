"""What every measure works with: the two programs, one service account for both, and the objects."""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from . import BenchError
from .api import Api
from .audit import Requests
from .fleet import Fleet, Kind
from .process import Command

ACCOUNT = "bench"
RBAC = "/apis/rbac.authorization.k8s.io/v1"


class Rig:
    def __init__(self, cluster: Path, readygate: Path) -> None:
        self.folder = cluster
        """Removed with the control plane."""
        self.readygate_path = readygate
        self.kubectl_path = Path(shutil.which("kubectl") or "kubectl")
        self.admin = Api(cluster, (cluster / "admin.token").read_text())
        self.server = (cluster / "server").read_text()
        self._numbers = itertools.count()
        self._fleets: dict[tuple[Kind, int], Fleet] = {}
        # Unlike an administrator, a service account is audited, and queued as a real gate would be.
        self._token = self._create_account([])
        self.reader = Api(cluster, self._token)
        self._env = {"PATH": os.environ["PATH"], "HOME": str(cluster)} | self.readygate_env()

    def readygate(self, arguments: list[str], **env: str) -> Command:
        return Command([str(self.readygate_path), *arguments], self._env | env)

    def kubectl_wait(self, arguments: list[str], check: str = "condition=Ready", cached: bool = True) -> Command:
        """A container starts with no discovery cache, and a workstation has one."""
        cache = str(self.folder / "kubectl-cache") if cached else tempfile.mkdtemp(dir=self.folder)
        options = [f"--for={check}", "--timeout=270s", f"--cache-dir={cache}"]
        return Command([str(self.kubectl_path), "wait", *arguments, *options], self._env)

    def kubectl(self, arguments: list[str]) -> Command:
        return Command([str(self.kubectl_path), *arguments, f"--cache-dir={self.folder / 'kubectl-cache'}"], self._env)

    def server_cpu_seconds(self) -> float:
        """What kube-apiserver has used so far."""
        fields = Path(f"/proc/{(self.folder / 'kube-apiserver.pid').read_text().strip()}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def requests(self) -> Requests:
        return Requests(self.folder / "audit.log")

    def fleet(self, kind: Kind, count: int, ready: bool) -> Fleet:
        """Measures share their fleets, since making one takes longer than measuring it."""
        if (kind, count) not in self._fleets:
            self._fleets[kind, count] = Fleet(self.admin, kind, count)
        fleet = self._fleets[kind, count]
        fleet.set_all(ready)
        return fleet

    def readygate_env(
        self, port: int | None = None, only_names: list[str] | None = None, compresses: bool = True
    ) -> dict[str, str]:
        """Variables for a gate that connects to another port on loopback, or whose Role has `resourceNames`."""
        token = self._token if only_names is None else self._create_account(only_names)
        return {
            "KUBECONFIG": str(self._kubeconfig(token, f"https://127.0.0.1:{port}" if port else self.server, compresses))
        }

    def least_env(self, arguments: list[str]) -> dict[str, str]:
        """Variables for a gate whose account has what `rbac` prints for these arguments."""
        name, admin = f"{ACCOUNT}-{next(self._numbers)}", f"--kubeconfig={self.folder / 'kubeconfig'}"
        rbac = self.readygate(["rbac", f"--service-account=default/{name}", *arguments])
        roles = subprocess.check_output(rbac.argv, env=rbac.env)
        subprocess.run([self.kubectl_path, admin, "create", "-f-"], input=roles, stdout=subprocess.DEVNULL, check=True)
        # Bindings take effect in order, so these have once a later one has.
        self._create_account([])
        return {"KUBECONFIG": str(self._kubeconfig(self._create_token(name), self.server, True))}

    def _create_token(self, account: str) -> str:
        accounts = "/api/v1/namespaces/default/serviceaccounts"
        self.admin.create(accounts, {"metadata": {"name": account}})
        answer = self.admin.create(f"{accounts}/{account}/token", {"spec": {"expirationSeconds": 86400}})
        return str(answer["status"]["token"])

    def _create_account(self, only_names: list[str]) -> str:
        name = f"{ACCOUNT}-{next(self._numbers)}"
        metadata = {"name": name}
        rule = {
            "apiGroups": ["*"],
            "resources": ["*"],
            "resourceNames": only_names,
            "verbs": ["get", "list", "watch"],
        }
        binding = {
            "metadata": metadata,
            "roleRef": {"kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": name}],
        }
        self.admin.create(f"{RBAC}/clusterroles", {"metadata": metadata, "rules": [rule]})
        self.admin.create(f"{RBAC}/clusterrolebindings", binding)
        token = self._create_token(name)
        self._await_permission(token, only_names[0] if only_names else "any")
        return token

    def _kubeconfig(self, token: str, server: str, compresses: bool) -> Path:
        cluster = {
            "server": server,
            "certificate-authority": str(self.folder / "ca.crt"),
            "disable-compression": not compresses,
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": ACCOUNT, "cluster": cluster}],
            "users": [{"name": ACCOUNT, "user": {"token": token}}],
            "contexts": [{"name": ACCOUNT, "context": {"cluster": ACCOUNT, "user": ACCOUNT}}],
            "current-context": ACCOUNT,
        }
        path = self.folder / f"{ACCOUNT}-{next(self._numbers)}.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    def _await_permission(self, token: str, pod: str) -> None:
        """The authoriser learns of a binding a moment after it is written."""
        deadline = time.monotonic() + 30
        with closing(Api(self.folder, token)) as api:
            while True:
                try:
                    api.bare_list(f"/api/v1/namespaces/default/pods?fieldSelector=metadata.name={pod}")
                    return
                except BenchError:
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.1)
