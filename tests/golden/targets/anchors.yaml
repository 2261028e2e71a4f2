- &base {kind: Deployment, name: web, namespace: &place data}
- <<: *base
  name: api
- &gone {kind: Job, selector: &labels {app: shop}, for: deleted}
- {<<: [*gone, *base], name: old}
- {kind: Job, selector: {<<: *labels, step: seed}, namespace: *place}
