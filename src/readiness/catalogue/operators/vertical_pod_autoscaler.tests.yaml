- kind: VerticalPodAutoscaler.autoscaling.k8s.io
  object:
    metadata: {generation: 2}
    status: {observedGeneration: 2, conditions: [RecommendationProvided=True]}
  cases:
    - {ready: RecommendationProvided}
    - {ready: RecommendationProvided, status: {conditions: [NoPodsMatched=True, RecommendationProvided=True]}}
    - {pending: NoPodsMatched, status: {conditions: [NoPodsMatched=True, RecommendationProvided=False/NoPodsMatched]}}
    - {pending: ConfigUnsupported, status: {conditions: [ConfigUnsupported=True, RecommendationProvided=True]}}
    - {pending: generation, metadata: {generation: 3}}
    - {ready: RecommendationProvided, spec: {updatePolicy: {updateMode: "Off"}}}
    - {pending: no status yet, spec: {updatePolicy: {updateMode: "Off"}}, status: null}

- kind: VerticalPodAutoscaler.autoscaling.k8s.io
  object: {spec: {targetRef: {kind: CronJob}}}
  cases:
    - {ready: NoPodsMatched, status: {conditions: [NoPodsMatched=True, RecommendationProvided=False/NoPodsMatched]}}
    - {pending: RecommendationProvided is False, status: {conditions: [RecommendationProvided=False]}}
    - {pending: ConfigUnsupported, status: {conditions: [ConfigUnsupported=True, NoPodsMatched=True]}}
