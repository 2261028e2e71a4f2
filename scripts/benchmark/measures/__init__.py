"""Each measure yields rows of the table. Its docstring is its line in the usage."""

from collections.abc import Callable, Iterator

from ..rig import Rig
from ..table import Row
from . import limits, manifests, many_gates, many_pods, many_targets, one_object, probes, real_node, server_load

# The order of a run: short times while the server is small and idle, then the large fleet as it goes from blocked to
# ready, so that it is written no more often than it must be.
MEASURES: dict[str, Callable[[Rig], Iterator[Row]]] = {
    "size": one_object.size,
    "start": one_object.start,
    "reaction": one_object.reaction,
    "requests": one_object.requests,
    "postgres": probes.postgres,
    "upgrade": real_node.upgrade,
    "bodies": limits.bodies,
    "lint": limits.lint,
    "gates": many_gates.gates,
    "load": server_load.load,
    "targets": many_targets.targets,
    "far": many_targets.far,
    "manifest": manifests.manifest,
    "names": limits.names,
    "blocked": many_pods.blocked,
    "turning": many_pods.turning,
    "pods": many_pods.pods,
    "services": limits.services,
}
