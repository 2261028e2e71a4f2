- kind: FlinkCluster.flinkoperator.k8s.io
  object:
    spec: {taskManager: {replicas: 3}}
    status:
      state: Running
      revision: {currentRevision: r1, nextRevision: r1}
      components: {jobManager: {state: Ready}, jobManagerService: {state: Ready}, taskManager: {state: Ready, readyReplicas: 3}}
  cases:
    - {ready: cluster is Running, finished: false}
    - ready: cluster is Running
      status: {components: {jobManager: null, taskManager: null, jobManagerStatefulSet: {state: Ready}, taskManagerStatefulSet: {state: Ready}}}
    - {pending: no status yet, status: null}
    - {pending: cluster is Creating, status: {state: Creating}}
    - {pending: jobManager is not reported, status: {components: {jobManager: null}}}
    - {pending: taskManager is NotReady, status: {components: {taskManager: {state: NotReady}}}}
    - {pending: asks for 5, spec: {taskManager: {replicas: 5}}}
    - {pending: asks for 1, spec: {taskManager: {replicas: 1}}}
    - {pending: revision r2, status: {revision: {nextRevision: r2}}}
    - {pending: revision r3, status: {revision: null, currentRevision: r2, nextRevision: r3}}
    - {pending: job is not reported, spec: {job: {}}}

- kind: FlinkCluster.flinkoperator.k8s.io
  object:
    spec: {job: {}}
    status:
      state: Running
      revision: {currentRevision: r1, nextRevision: r1}
      components: {job: {state: Running}, jobManager: {state: Ready}, jobManagerService: {state: Ready}, taskManager: {state: Ready}}
  cases:
    - {ready: job is Running, finished: false}
    - {ready: job is Running, spec: {job: {mode: Application}}, status: {components: {jobManager: null}}}
    - {ready: job is Succeeded, finished: true, status: {state: Stopped, components: {job: {state: Succeeded}}}}
    - {pending: revision r2, finished: false, status: {revision: {nextRevision: r2}, components: {job: {state: Succeeded}}}}
    - {pending: revision r2, finished: false, status: {revision: {nextRevision: r2}, components: {job: {state: Failed}}}}
    - {pending: cluster is Updating, status: {state: Updating}}
    - {pending: about to be cancelled, spec: {job: {cancelRequested: true}}}
    - {pending: a job-cancel is requested, metadata: {annotations: {flinkclusters.flinkoperator.k8s.io/user-control: job-cancel}}}
    - {failed: "Failed: no jar; exit 1", finished: true, status: {components: {job: {state: Failed, failureReasons: [no jar, exit 1]}}}}
    - {failed: DeployFailed, spec: {job: {restartPolicy: Never}}, status: {components: {job: {state: DeployFailed}}}}
    - {failed: Lost, status: {components: {job: {state: Lost}}}}
    - {pending: Lost, finished: false, spec: {job: {restartPolicy: FromSavepointOnFailure}}, status: {components: {job: {state: Lost}}}}

- kind: FlinkCluster.flinkoperator.k8s.io
  object: {spec: {job: {restartPolicy: FromSavepointOnFailure}}, status: {components: {job: {state: Cancelled}}}}
  cases:
    - {provisional: job is Cancelled, finished: true}
    - {failed: job is Cancelled, finished: true, status: {control: {name: job-cancel}}}
    - {failed: job is Cancelled, spec: {job: {cancelRequested: true}}, status: {savepoint: {triggerReason: update}}}
    - {pending: job is Cancelled, finished: false, status: {savepoint: {triggerReason: update}}}
    - {pending: job is Cancelled, status: {savepoint: {triggerReason: update}, control: {name: job-cancel}}}
