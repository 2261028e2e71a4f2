- kind: Cluster.cluster.x-k8s.io
  object: {status: {phase: Provisioned, conditions: [Available=True, Paused=False, RollingOut=False]}}
  cases:
    - {ready: Available}
    - {pending: RollingOut, status: {conditions: [Available=True, RollingOut=True]}}
    - {pending: ClusterUpgrading, status: {conditions: [Available=True, TopologyReconciled=False/ClusterUpgrading]}}
    - {pending: Remediating, status: {conditions: [Ready=True], v1beta2: {conditions: [Remediating=True]}}}
    - {pending: Ready is False, status: {conditions: [Ready=False]}}
    - {pending: spec.paused, spec: {paused: true}}
    - {pending: paused, metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}

- kind: [MachineDeployment.cluster.x-k8s.io, MachinePool.cluster.x-k8s.io]
  object: {spec: {replicas: 2}, status: {phase: Running, availableReplicas: 2, upToDateReplicas: 2}}
  cases:
    - {ready: Running, replicas: [2, 2]}
    - {pending: 1 of 2 replicas updated, status: {upToDateReplicas: 1}}
    - {pending: ScalingUp, status: {phase: ScalingUp, conditions: [Available=True]}}

- kind: Machine.cluster.x-k8s.io
  cases:
    - {ready: Ready, status: {phase: Running, conditions: [Ready=True]}}
    - {pending: Updating, status: {phase: Running, conditions: [Ready=True, Updating=True]}}

- kind: KubeadmControlPlane.controlplane.cluster.x-k8s.io
  object: {spec: {version: v1.34.1}, status: {version: v1.34.1, conditions: [Available=True]}}
  cases:
    - {ready: Available}
    - {pending: v1.33.4 is running, status: {version: v1.33.4}}
    - {pending: MachinesUpToDate, status: {conditions: [Available=True, MachinesUpToDate=False]}}

- kind: MachineSet.cluster.x-k8s.io
  object: {spec: {replicas: 2}, status: {availableReplicas: 2, conditions: [MachinesReady=True]}}
  cases:
    - {ready: 2 of 2}
    - {ready: 0 of 0, spec: {replicas: 0}, status: {availableReplicas: null, conditions: [Ready=True, Resized=True]}}
    - {pending: 1 of 2, status: {availableReplicas: 1}}
    - {pending: Paused, status: {conditions: [MachinesReady=True, Paused=True]}}
    - {pending: ScalingDown, status: {conditions: [MachinesReady=True, ScalingDown=True]}}

- kind: MachineHealthCheck.cluster.x-k8s.io
  object: {status: {expectedMachines: 4, currentHealthy: 4}}
  cases:
    - {ready: 4 of 4}
    - {pending: 0 of 4, status: {currentHealthy: null}}
    - {pending: no machine, status: {expectedMachines: 0, currentHealthy: 0}}
    - {pending: Paused, status: {conditions: [Paused=True]}}

- kind: ClusterClass.cluster.x-k8s.io
  cases:
    - {ready: VariablesReady, status: {conditions: [VariablesReady=True, RefVersionsUpToDate=False]}}
    - {ready: VariablesReconciled, status: {conditions: [VariablesReconciled=True]}}
    - {pending: VariablesReady is False, status: {conditions: [VariablesReady=False]}}
    - {pending: Paused, status: {conditions: [VariablesReady=True, Paused=True]}}

- kind: ClusterResourceSet.addons.cluster.x-k8s.io
  cases:
    - {ready: ResourcesApplied, status: {conditions: [ResourcesApplied=True]}}
    - {pending: ResourcesApplied is False, status: {conditions: [ResourcesApplied=False]}}

- kind: [KubeadmConfigTemplate.bootstrap.cluster.x-k8s.io, MachineDrainRule.cluster.x-k8s.io]
  cases: [{ready: exists}]
