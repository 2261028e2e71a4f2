"""Objects of one kind in a namespace of their own, so that the server has no others to pass over."""

from collections.abc import Callable
from dataclasses import dataclass

from . import objects
from .api import Api, Json


@dataclass(frozen=True)
class Kind:
    api_path: str
    plural: str
    manifest: Callable[[str], Json]
    status: Callable[[str, bool], Json] | None
    """None for a kind that is ready once it exists."""


PODS = Kind("/api/v1", "pods", objects.pod, objects.pod_status)
DEPLOYMENTS = Kind("/apis/apps/v1", "deployments", objects.deployment, lambda _, up: objects.deployment_status(up))
STATEFUL_SETS = Kind("/apis/apps/v1", "statefulsets", objects.deployment, lambda _, up: objects.stateful_set_status(up))
CLAIMS = Kind("/api/v1", "persistentvolumeclaims", objects.claim, lambda _, up: {"phase": "Bound" if up else "Pending"})
CONFIG_MAPS = Kind("/api/v1", "configmaps", objects.config_map, None)


class Fleet:
    def __init__(self, admin: Api, kind: Kind, count: int) -> None:
        self._admin = admin
        self._kind = kind
        self._is_ready: dict[str, bool] = {}
        self.namespace = f"{kind.plural}-{count}"
        self.names = [f"web-6c9f7d58b4-{number:05}" for number in range(count)]
        self._collection = f"{kind.api_path}/namespaces/{self.namespace}/{kind.plural}"
        self.list_path = f"{self._collection}?labelSelector={objects.SELECTOR}"
        self.by_selector = [kind.plural, "-l", objects.SELECTOR, "-n", self.namespace]
        """Arguments that both programs read alike."""
        admin.create("/api/v1/namespaces", {"metadata": {"name": self.namespace}})
        self._uids: dict[str, str] = {}
        self._has_pods = False
        admin.for_each(self.names, self._create)

    def _create(self, api: Api, name: str) -> None:
        self._uids[name] = api.create(self._collection, self._kind.manifest(name))["metadata"]["uid"]

    def give_pods(self, kind: str) -> None:
        """One ready Pod for each of these workloads."""
        pods = f"/api/v1/namespaces/{self.namespace}/pods"

        def create(api: Api, name: str) -> None:
            pod = objects.pod(f"{name}-0")
            pod["metadata"]["labels"] |= {"component": name, "controller-revision-hash": "web-1"}
            owner = {"kind": kind, "name": name, "uid": self._uids[name]}
            pod["metadata"]["ownerReferences"][0] |= {"name": f"{name}-6c9f7d58b4"} if kind == "Deployment" else owner
            api.create(pods, pod)
            api.set_status(f"{pods}/{name}-0", objects.pod_status(name, True))

        if not self._has_pods:
            self._admin.for_each(self.names, create)
        self._has_pods = True

    def add_blocked_owner(self) -> list[str]:
        """Makes a Deployment that is not ready and has one Pod, in a crash loop. Returns the arguments that name it."""
        deployments = f"/apis/apps/v1/namespaces/{self.namespace}/deployments"
        self._admin.create(deployments, objects.deployment("db"))
        self._admin.set_status(f"{deployments}/db", objects.deployment_status(False))
        pod = objects.pod("db-0")
        pod["metadata"] = {"name": "db-0", "labels": {"app": "shop", "component": "db"}}
        self._admin.create(self._collection, pod)
        self._admin.set_status(f"{self._collection}/db-0", objects.pod_status("db-0", False))
        return ["deployment/db", "-n", self.namespace]

    def by_name(self, index: int) -> list[str]:
        return [f"{self._kind.plural}/{self.names[index]}", "-n", self.namespace]

    def set_one(self, index: int, ready: bool) -> None:
        """One write on an open connection."""
        self._write(self._admin, self.names[index], ready)

    def set_all(self, ready: bool) -> None:
        """A write for each object that needs one."""
        stale = [name for name in self.names if self._is_ready.get(name) != ready]
        self._admin.for_each(stale, lambda api, name: self._write(api, name, ready))

    def _write(self, api: Api, name: str, ready: bool) -> None:
        if self._kind.status:
            api.set_status(f"{self._collection}/{name}", self._kind.status(name, ready))
        self._is_ready[name] = ready
