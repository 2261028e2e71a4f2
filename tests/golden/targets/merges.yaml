- &health
  url: https://api.internal/health
  headers: &headers {Accept: application/json}
  forAny: &answers [status=200, status=401]
- <<: *health
  url: https://auth.internal/health
  headers: {<<: *headers, X-Tenant: shop}
- {url: "http://old.internal", forAny: *answers}
- &first {kind: Job, name: first, namespace: one}
- &second {kind: Job, name: second, namespace: two, for: finished}
# The mapping's own keys win, and then the earlier of those merged.
- {name: third, <<: [*first, *second]}
