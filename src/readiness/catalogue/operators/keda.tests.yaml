- kind: [ScaledObject.keda.sh, ScaledJob.keda.sh]
  object: {status: {conditions: [Ready=True, Active=False, Fallback=Unknown, Paused=Unknown]}}
  cases:
    - {ready: Ready}
    - {ready: Ready, status: {conditions: [Ready=True, HPAActive=True/ScalingDisabled]}}
    - {pending: CheckFailed, status: {conditions: [Ready=False/CheckFailed, Fallback=True]}}
    - {pending: Fallback, status: {conditions: [Ready=True, Fallback=True]}}
    - {pending: Paused, status: {conditions: [Ready=True, Paused=True]}}
    - {pending: HPAActive is False, status: {conditions: [Ready=True, HPAActive=False]}}
    - {pending: paused, metadata: {annotations: {autoscaling.keda.sh/paused: "true"}}}
    - {pending: paused, metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}

- kind: [CloudEventSource.eventing.keda.sh, ClusterCloudEventSource.eventing.keda.sh]
  cases:
    - {ready: Active, status: {conditions: [Active=True]}}
    - {pending: Active is False, status: {conditions: [Active=False]}}

- kind: [TriggerAuthentication.keda.sh, ClusterTriggerAuthentication.keda.sh]
  cases: [{ready: exists}, {ready: exists, status: {scaledobjects: web}}]
