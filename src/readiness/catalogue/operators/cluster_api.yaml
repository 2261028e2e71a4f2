operator: Cluster API
repository: kubernetes-sigs/cluster-api
groups: [cluster.x-k8s.io, "*.cluster.x-k8s.io"]
rules:
  # Available stays True through an upgrade. In v1beta1 the newer conditions are under status.v1beta2.
  - kind: [Cluster.cluster.x-k8s.io, MachineDeployment, MachinePool, Machine, KubeadmControlPlane]
    source: [core/reconcilers/cluster/cluster_controller_status.go, core/reconcilers/topology/cluster/status.go,
      core/reconcilers/machinedeployment/machinedeployment_status.go, controlplane/kubeadm/reconcilers/kubeadmcontrolplane/status.go]
    doc: Ready by the general rule, with its topology and machines up to date. It is not paused, scaling, rolling out or being
      remediated.
    pendingOn:
      - &paused code=paused
      - &changing code=changing
      - jsonpath={.status.version}!={.spec.version}: version {.status.version} is running, not {.spec.version}
    for: ready

  - kind: MachineSet.cluster.x-k8s.io
    source: core/reconcilers/machineset/machineset_controller_status.go
    doc: All its machines are available, and it is not paused or scaling.
    pendingOn: [*paused, *changing]
    # In v1beta1, a set that has never had a machine has only the summary.
    forAny: [condition=MachinesReady, condition=Ready]
    replicas: {available: .status.availableReplicas, desired: .spec.replicas, noun: machines available}

  - kind: MachineHealthCheck
    source: core/reconcilers/machinehealthcheck/machinehealthcheck_controller.go
    doc: It checks at least one machine, and all are healthy.
    pendingOn:
      - *paused
      - jsonpath={.status.expectedMachines}=0: no machine is checked yet
    for:
      - jsonpath={.status.expectedMachines}>0: the number of machines checked is {.status.expectedMachines}
    replicas: {available: .status.currentHealthy, desired: .status.expectedMachines, noun: machines healthy}

  - kind: ClusterClass
    source: core/reconcilers/clusterclass/clusterclass_controller_status.go
    doc: Its variables are ready.
    pendingOn: *paused
    forAny: [condition=VariablesReady, condition=VariablesReconciled]

  - kind: ClusterResourceSet
    source: core/reconcilers/clusterresourceset/clusterresourceset_controller.go
    doc: ResourcesApplied, which needs a cluster that it selects.
    for: condition=ResourcesApplied

  - kind: ["*Template", MachineDrainRule]
    source: [api/bootstrap/kubeadm/v1beta2/kubeadmconfigtemplate_types.go, api/core/v1beta2/machinedrainrules_types.go]
    doc: It exists.
    for: exists
