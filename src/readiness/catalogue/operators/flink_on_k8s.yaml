operator: Flink on Kubernetes (Spotify)
repository: spotify/flink-on-k8s-operator
groups: [flinkoperator.k8s.io]
rules:
  # The job decides: by default a failed one leaves the cluster Running, and a successful one leaves it Stopped.
  - kind: FlinkCluster
    when:
      - code=has_job
      - jsonpath={.status.components.job.state}=Succeeded
    staleOn: code=updating
    for:
      - jsonpath={.status.components.job.state}=Succeeded: job is Succeeded
    finishedOn: code=job_ended

  - kind: FlinkCluster
    when: code=has_job
    staleOn: code=updating
    failOn: code=job_failed
    # Nobody asked, so this may be a step of an update that the status does not show.
    provisionalFailOn: code=job_cancelled
    pendingOn:
      - jsonpath={.status.components.job.state}!=Running: "job is {.status.components.job.state}: {.status.components.job.failureReasons[*]}"
      - jsonpath={.spec.job.cancelRequested}=true: the job is about to be cancelled
      # The operator removes the annotation when it has finished with the request.
      - jsonpath={.metadata.annotations.flinkclusters\.flinkoperator\.k8s\.io/user-control}: 'a {.metadata.annotations.flinkclusters\.flinkoperator\.k8s\.io/user-control} is requested'
      - code=not_running
    for:
      - jsonpath={.status.components.job.state}=Running: job is {.status.components.job.state}
    finishedOn: code=job_ended

  - kind: FlinkCluster
    source: [controllers/flinkcluster/flinkcluster_updater.go, controllers/flinkcluster/flinkcluster_reconciler.go]
    doc: The cluster and its job, if it has one, are Running on the newest revision; or the job has Succeeded. Fails when
      the job has ended badly for good. See [below](recipes.md#a-flink-cluster-as-a-whole).
    staleOn: code=updating
    pendingOn: code=not_running
    for:
      - jsonpath={.status.state}=Running: cluster is {.status.state}
