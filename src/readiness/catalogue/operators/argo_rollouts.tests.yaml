- kind: Rollout.argoproj.io
  object:
    metadata: {generation: 4}
    spec: {replicas: 2}
    status: {observedGeneration: "4", phase: Healthy, availableReplicas: 2}
  cases:
    - {ready: phase is Healthy, replicas: [2, 2]}
    - {ready: Healthy, spec: {replicas: 0}, status: {availableReplicas: null}}
    - {pending: no status yet, status: null}
    - {pending: generation 5, metadata: {generation: 5}}
    - {pending: "Progressing: restarting", replicas: [0, 2], status: {phase: Progressing, message: restarting, availableReplicas: null}}
    - {pending: spec.paused, spec: {paused: true}}
    - {pending: "paused: BlueGreenPause", status: {phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}}
    - {pending: resuming, status: {controllerPause: true}}
    - {pending: InvalidSpec, status: {phase: Degraded, abort: true, conditions: [InvalidSpec=True]}}
    - pending: referenced workload
      metadata: {annotations: {rollout.argoproj.io/workload-generation: "8"}}
      status: {workloadObservedGeneration: "7"}
    - {provisional: aborted, status: {phase: Degraded, abort: true}}
    - {provisional: ProgressDeadlineExceeded, status: {phase: Degraded, conditions: [Progressing=False/ProgressDeadlineExceeded]}}

- kind: Rollout.argoproj.io
  object: {spec: {replicas: 2}, status: {availableReplicas: 2, updatedReplicas: 2, currentPodHash: a, stableRS: a}}
  cases:
    - {ready: 2 of 2}
    - {pending: not promoted, status: {currentPodHash: b}}
    - {pending: 1 of 2 replicas updated, status: {updatedReplicas: 1}}
    - {pending: 0 of 2, status: {availableReplicas: null, updatedReplicas: null}}

- kind: [AnalysisRun.argoproj.io, Experiment.argoproj.io]
  cases:
    - {ready: Successful, finished: true, status: {phase: Successful}}
    - {pending: Running, finished: false, status: {phase: Running}}
    - {failed: Inconclusive, finished: true, status: {phase: Inconclusive}}
    - {failed: "Error: no metrics", finished: true, status: {phase: Error, message: no metrics}}

- kind: [AnalysisTemplate.argoproj.io, ClusterAnalysisTemplate.argoproj.io]
  cases: [{ready: exists}]
