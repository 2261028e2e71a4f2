operator: Vertical Pod Autoscaler
repository: kubernetes/autoscaler
groups: [autoscaling.k8s.io]
rules:
  - kind: VerticalPodAutoscaler
    source: [vertical-pod-autoscaler/pkg/recommender/model/vpa.go, vertical-pod-autoscaler/pkg/recommender/input/cluster_feeder.go]
    doc: RecommendationProvided, for a supported target. The first one needs running Pods and their metrics.
    # A recommendation outlives an edit that breaks the target. NoPodsMatched is normal between a CronJob's runs.
    pendingOn: condition=ConfigUnsupported
    for: condition=RecommendationProvided
