- kind: ConstraintTemplate.templates.gatekeeper.sh
  object:
    metadata: {generation: 2}
    status: {created: true, byPod: [{id: audit, observedGeneration: 2}, {id: webhook, observedGeneration: 2}]}
  cases:
    - {ready: created is true}
    - {pending: no Pod, status: {byPod: null}}
    - {pending: created is false, status: {created: false}}
    - {pending: audit has not caught up with generation 3, metadata: {generation: 3}}
    - pending: "webhook: ingest_error: rego_parse_error"
      status:
        byPod:
          - {id: audit, observedGeneration: 2}
          - {id: webhook, observedGeneration: 2, errors: [{code: ingest_error, message: rego_parse_error}]}

- kind: [RequiredOwner.constraints.gatekeeper.sh, ConstraintTemplate.constraints.gatekeeper.sh]
  object: {metadata: {generation: 1}, status: {byPod: [{id: webhook, observedGeneration: 1, enforced: true}]}}
  cases:
    - {ready: enforced}
    - {ready: enforced, status: {totalViolations: 3, violations: [{name: web, message: no owner}]}}
    - {pending: no Pod, status: {byPod: null, totalViolations: 0}}
    - {pending: generation 2, metadata: {generation: 2}}
    - {pending: webhook does not enforce, status: {byPod: [{id: webhook, observedGeneration: 1}]}}
    - {pending: bad match, status: {byPod: [{id: webhook, observedGeneration: 1, enforced: true, errors: [{message: bad match}]}]}}
