"""The kinds of object that are watched, and what is kept of each."""

from collections.abc import Callable
from dataclasses import dataclass

from ...answers import Json

_METADATA = (
    *("name", "namespace", "uid", "resourceVersion", "labels", "annotations", "finalizers"),
    *("ownerReferences", "creationTimestamp", "deletionTimestamp"),
)
_POD_SPEC = (
    *("nodeName", "nodeSelector", "affinity", "tolerations", "topologySpreadConstraints"),
    *("priority", "activeDeadlineSeconds", "resourceClaims", "schedulingGates"),
    *("schedulingGroup", "workloadRef"),
)


def _only(part: Json | None, *keys: str) -> Json:
    return {key: part[key] for key in keys if part and key in part}


def _conditions(status: Json, *kinds: str) -> list[Json]:
    found = (each for each in status.get("conditions", []) if each["type"] in kinds)
    return [_only(each, "type", "status", "reason", "message") for each in found]


def _node(whole: Json) -> Json:
    status = whole.get("status", {})
    ready = _conditions(status, "Ready") or [{"type": "Ready", "status": "Unknown"}]
    return {
        "spec": _only(whole.get("spec"), "taints", "unschedulable"),
        "status": _only(status, "capacity", "allocatable") | {"conditions": ready},
    }


def _pod(whole: Json) -> Json:
    spec, status = whole["spec"], whole.get("status", {})
    containers = {
        key: [_only(each, "resources", "restartPolicy") for each in spec.get(key, [])]
        for key in ("containers", "initContainers")
    }
    claims = [each for each in spec.get("volumes", []) if "persistentVolumeClaim" in each]
    return {
        "spec": _only(spec, *_POD_SPEC) | containers | {"volumes": claims},
        "status": _only(status, "phase", "startTime", "nominatedNodeName", "resourceClaimStatuses")
        | {"conditions": _conditions(status, "PodScheduled")},
    }


def _job(whole: Json) -> Json:
    spec, status = whole["spec"], whole.get("status", {})
    pods = _only(spec["template"], "metadata")
    pods["spec"] = _only(spec["template"]["spec"], "schedulingGroup", "workloadRef")
    return {
        "spec": _only(spec, "parallelism", "completions", "suspend") | {"template": pods},
        "status": _only(status, "succeeded")
        | {"conditions": _conditions(status, "Complete", "Failed")},
    }


def _job_set(whole: Json) -> Json:
    spec = whole["spec"]
    jobs = [_only(each, "name", "replicas", "dependsOn") for each in spec.get("replicatedJobs", [])]
    return {
        "spec": _only(spec, "suspend", "startupPolicy") | {"replicatedJobs": jobs},
        "status": {"conditions": _conditions(whole.get("status", {}), "Completed", "Failed")},
    }


def _volume_claim(whole: Json) -> Json:
    return {
        "spec": _only(whole["spec"], "volumeName", "storageClassName"),
        "status": _only(whole.get("status"), "phase"),
    }


def _volume(whole: Json) -> Json:
    return {"spec": _only(whole["spec"], "nodeAffinity")}


def _storage_class(whole: Json) -> Json:
    return _only(whole, "volumeBindingMode")


@dataclass(frozen=True)
class Kind:
    name: str
    group: str
    plural: str
    content: Callable[[Json], Json] = lambda whole: _only(whole, "spec")
    is_optional: bool = True

    def trimmed(self, whole: Json) -> Json:
        """What rackfit reads. So a heartbeat starts no round, and no pod's secrets are kept."""
        metadata = _only(whole["metadata"], *_METADATA)
        notes = metadata.get("annotations", {})
        notes.pop("kubectl.kubernetes.io/last-applied-configuration", None)
        return {"kind": self.name, "metadata": metadata} | self.content(whole)


NODE = Kind("Node", "", "nodes", _node, is_optional=False)
POD = Kind("Pod", "", "pods", _pod, is_optional=False)
JOB = Kind("Job", "batch", "jobs", _job, is_optional=False)
JOB_SET = Kind("JobSet", "jobset.x-k8s.io", "jobsets", _job_set)
KINDS = (
    *(NODE, POD, JOB, JOB_SET),
    Kind("PersistentVolumeClaim", "", "persistentvolumeclaims", _volume_claim, is_optional=False),
    Kind("PersistentVolume", "", "persistentvolumes", _volume, is_optional=False),
    Kind("StorageClass", "storage.k8s.io", "storageclasses", _storage_class, is_optional=False),
    Kind("Topology", "kueue.x-k8s.io", "topologies"),
    Kind("PodGang", "scheduler.grove.io", "podgangs"),
    *(
        Kind("PodGroup", f"scheduling.{owner}", "podgroups")
        for owner in ("k8s.io", "x-k8s.io", "volcano.sh", "run.ai")
    ),
    Kind("ResourceSlice", "resource.k8s.io", "resourceslices"),
    Kind(
        "ResourceClaim", "resource.k8s.io", "resourceclaims", lambda it: _only(it, "spec", "status")
    ),
    Kind("ResourceClaimTemplate", "resource.k8s.io", "resourceclaimtemplates"),
)
