# A comment may follow a quote or a bracket with no space.
- "job/double"#comment
- 'job/single'#comment
- kind: Job
  name: "value"#comment
  for: [finished]#comment
- {kind: Job, name: flow}#comment
# Values stay as typed.
- {kind: cm, name: 1.10, namespace: 010, selector: {version: 1.10, day: 2024-01-01, under: 1_000, none: no, inf: 0o17}}
- kind: Pod
  selector:
    matchExpressions: [{key: version, operator: In, values: [1.10, 2.0, 1e3, on]}]
  forAny: jsonpath={.metadata.labels.version}==1.10
