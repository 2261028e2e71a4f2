- kind: elasticsearches.elasticsearch.k8s.elastic.co
  name: search
  for: condition=Synced
  forAny:
    - jsonpath={.status.health}=green
    - jsonpath={.status.health}=yellow
  failOn: jsonpath={.status.phase}=Invalid
- {kind: Job, name: seed, FORANY: [condition=Complete, condition=Suspended]}
- {kind: Pod, name: one, forAny: finished}
- deploy/web --for-any condition=Available --for-any=ready
- {kind: ValidatingWebhookConfiguration, name: policy, for: serving}
- mutatingwebhookconfiguration/inject --for=serving
- wait pod/db --for=condition=Ready
