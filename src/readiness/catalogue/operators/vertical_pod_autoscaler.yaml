operator: Vertical Pod Autoscaler
repository: kubernetes/autoscaler
groups: [autoscaling.k8s.io]
rules:
  # Until its first run, a CronJob has no Pods to learn from.
  - kind: VerticalPodAutoscaler
    when: jsonpath={.spec.targetRef.kind}=CronJob
    pendingOn: condition=ConfigUnsupported
    forAny: [condition=RecommendationProvided, condition=NoPodsMatched]

  - kind: VerticalPodAutoscaler
    source: [vertical-pod-autoscaler/pkg/recommender/model/vpa.go, vertical-pod-autoscaler/pkg/recommender/input/cluster_feeder.go]
    doc: RecommendationProvided for a supported target, in any update mode. The first one needs running Pods and their
      metrics, so use `exists` for a workload that starts with none. A CronJob need not have run.
    # A recommendation outlives an edit that breaks the target.
    pendingOn: condition=ConfigUnsupported
    for: condition=RecommendationProvided
