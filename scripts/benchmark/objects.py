"""The objects that are waited for. No controller runs, so their statuses are written here too."""

import hashlib

from .api import Api, Json

SELECTOR = "app=shop"
IMAGE = "registry.example/shop/web:4.18.2"
MOMENT = "2025-01-01T00:00:00Z"


def pod(name: str) -> Json:
    """With its status and managedFields, about 5 kB of JSON, like a Pod of an ordinary Deployment."""
    container = {
        "name": "web",
        "image": IMAGE,
        "ports": [{"name": "http", "containerPort": 8080}],
        "env": [{"name": f"SHOP_SETTING_{n}", "value": f"https://backend-{n}.shop.example:8443"} for n in range(6)],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
        "readinessProbe": {"httpGet": {"path": "/healthz", "port": "http"}},
    }
    owner = {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "name": "web-6c9f7d58b4",
        "uid": "5b0c1c52-7a3e-4f0b-9d55-0e6f3a1d2c47",
        "controller": True,
    }
    metadata = {
        "name": name,
        "labels": {"app": "shop", "component": "web", "version": "4.18.2", "pod-template-hash": "6c9f7d58b4"},
        "annotations": {"checksum/config": _digest("config")},
        "ownerReferences": [owner],
    }
    return {"metadata": metadata, "spec": {"nodeName": "node-1", "containers": [container]}}


def pod_status(name: str, ready: bool) -> Json:
    """A Pod that is not ready is in a crash loop, with a message of its own, as a kubelet would write it.

    One that is ready has not restarted, so it need not settle.
    """
    kinds = {"PodScheduled": True, "Initialized": True, "ContainersReady": ready, "Ready": ready}
    crash_loop = {"reason": "CrashLoopBackOff", "message": f"back-off 40s restarting failed container=web pod={name}"}
    last_run = {"exitCode": 1, "reason": "Error", "startedAt": MOMENT, "finishedAt": MOMENT}
    container = {
        "name": "web",
        "image": IMAGE,
        "imageID": f"registry.example/shop/web@sha256:{_digest(IMAGE)}",
        "containerID": f"containerd://{_digest(name)}",
        "ready": ready,
        "started": ready,
        "restartCount": 0 if ready else 3,
        "state": {"running": {"startedAt": MOMENT}} if ready else {"waiting": crash_loop},
        "lastState": {"terminated": None if ready else last_run},
    }
    return {
        "phase": "Running",
        "startTime": MOMENT,
        "conditions": [{"type": kind, "status": str(met), "lastTransitionTime": MOMENT} for kind, met in kinds.items()],
        "containerStatuses": [container],
    }


def deployment(name: str) -> Json:
    labels = {"app": "shop", "component": name}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": IMAGE}]}}
    return {
        "metadata": {"name": name, "labels": labels},
        "spec": {"replicas": 1, "selector": {"matchLabels": labels}, "template": template},
    }


def deployment_status(ready: bool) -> Json:
    return {
        "observedGeneration": 1,
        "replicas": 1,
        "updatedReplicas": 1,
        "readyReplicas": int(ready),
        "availableReplicas": int(ready),
        "conditions": [{"type": "Available", "status": str(ready)}],
    }


def stateful_set_status(ready: bool) -> Json:
    return deployment_status(ready) | {"currentReplicas": 1, "currentRevision": "web-1", "updateRevision": "web-1"}


def claim(name: str) -> Json:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return {"metadata": {"name": name}, "spec": spec}


def config_map(name: str) -> Json:
    return {"metadata": {"name": name}, "data": {"checksum": _digest(name)}}


def service(namespace: str) -> Json:
    spec = {"clusterIP": "None", "selector": {"app": "shop"}, "ports": [{"port": 80}]}
    metadata = {"name": "web", "namespace": namespace, "annotations": {"readygate/for": "ready"}}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}


def create_served_service(api: Api, namespace: str) -> None:
    api.create("/api/v1/namespaces", {"metadata": {"name": namespace}})
    api.create(f"/api/v1/namespaces/{namespace}/services", service(namespace))
    metadata = {"name": "web", "labels": {"kubernetes.io/service-name": "web"}}
    fields = {"addressType": "IPv4", "ports": [{"port": 80}], "endpoints": [{"addresses": ["192.0.2.1"]}]}
    api.create(f"/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices", {"metadata": metadata} | fields)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
