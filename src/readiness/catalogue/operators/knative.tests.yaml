- kind: [Service.serving.knative.dev, Configuration.serving.knative.dev, Route.serving.knative.dev,
    Revision.serving.knative.dev, DomainMapping.serving.knative.dev]
  cases:
    - {ready: Ready, status: {conditions: [Active=False, Ready=True]}}
    - {pending: RevisionMissing, status: {conditions: [Ready=False/RevisionMissing]}}
