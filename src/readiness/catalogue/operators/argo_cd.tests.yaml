- kind: Application.argoproj.io
  object:
    spec: {source: {path: shop}, destination: {name: eu, namespace: shop}}
    status:
      controllerNamespace: argocd
      health: {status: Healthy}
      sync: {status: Synced, comparedTo: {source: {path: shop}, destination: {name: eu, namespace: shop}}}
  cases:
    - {ready: sync status is Synced; health is Healthy}
    - {ready: Healthy, status: {operationState: {phase: Succeeded}, conditions: [{type: OrphanedResourceWarning}]}}
    - {ready: Healthy, spec: {source: {chart: "", directory: {recurse: false, jsonnet: {}}}, ignoreDifferences: []}}
    - {ready: Healthy, status: {sync: {comparedTo: {source: {directory: {jsonnet: {}}}, destination: {server: "https://eu"}}}}}
    - {pending: no status yet, status: null}
    - {pending: refresh is requested, metadata: {annotations: {argocd.argoproj.io/refresh: normal}}}
    - {pending: new source, spec: {source: {path: shop-v2}}}
    - {pending: new source, status: {sync: {comparedTo: {source: {kustomize: {images: ["shop:1"]}}}}}}
    - {pending: new destination, spec: {destination: {namespace: store}}}
    - {pending: new destination, spec: {destination: {name: us}}}
    - {pending: new ignoreDifferences, spec: {ignoreDifferences: [{kind: Secret}]}}
    - {pending: new ignoreDifferences, status: {sync: {comparedTo: {ignoreDifferences: [{kind: Secret}]}}}}
    - pending: managedNamespaceMetadata
      spec: {syncPolicy: {managedNamespaceMetadata: &metadata {labels: {team: a}}}}
      status: {operationState: {phase: Succeeded, syncResult: {revision: abc}}}
    - ready: Healthy
      spec: {syncPolicy: {managedNamespaceMetadata: *metadata}}
      status: {operationState: {phase: Succeeded, syncResult: {managedNamespaceMetadata: *metadata}}}
    # Before 2.8, neither is recorded.
    - ready: Healthy
      spec: {ignoreDifferences: [{kind: Secret}], syncPolicy: {managedNamespaceMetadata: *metadata}}
      status: {controllerNamespace: null, operationState: {phase: Succeeded, syncResult: {revision: abc}}}
    - {pending: new source, spec: {source: {helm: {valuesObject: {cache: {enabled: false}}}}}}
    - {pending: new source, spec: {source: {helm: {valuesObject: {tolerations: []}}}}}
    - {pending: new source, status: {sync: {comparedTo: {source: {helm: {valuesObject: {prefix: ""}}}}}}}
    - pending: "new destination yet: InvalidSpecError: no such cluster"
      spec: {destination: {name: mars}}
      status: {conditions: [{type: InvalidSpecError, message: no such cluster}]}
    - {pending: OutOfSync, status: {sync: {status: OutOfSync}}}
    - {pending: "health is Degraded: no Pods", status: {health: {status: Degraded, message: no Pods}}}
    - {pending: sync is requested, operation: {sync: {}}}
    - {pending: "the last sync is Failed: hook", status: {operationState: {phase: Failed, message: hook}}}
    # A revert starts no sync, so the failed one stays.
    - {ready: "Healthy, though the last sync", status: {sync: {revision: c}, operationState: {phase: Failed, syncResult: {revision: b}}}}
    - {ready: Healthy, status: {operationState: {phase: Error, syncResult: {source: {path: typo}}}}}
    - {pending: is Failed, status: {sync: {revision: b}, operationState: {phase: Failed, syncResult: {revision: b}}}}
    - {pending: is Running, status: {sync: {revision: c}, operationState: {phase: Running, syncResult: {revision: b}}}}
    - ready: Healthy
      status:
        sync: {revision: c}
        operationState: {phase: Failed, syncResult: {revision: b, resources: [{hookType: PreSync, syncPhase: PreSync, hookPhase: Failed}]}}
    - pending: "the hook job/smoke failed: no luck"
      status:
        sync: {revision: c}
        operationState:
          phase: Failed
          syncResult: {revision: b, resources: [{kind: Job, name: smoke, hookType: PostSync, syncPhase: PostSync, hookPhase: Failed, message: no luck}]}
    - {pending: "ComparisonError: no repo", status: {conditions: [{type: ComparisonError, message: no repo}]}}

- kind: Application.argoproj.io
  object:
    spec: {sources: [{path: a}, {path: b}]}
    status: {health: {status: Healthy}, sync: {status: Synced, comparedTo: {source: {repoURL: ""}, sources: [{path: a}, {path: b}]}}}
  cases:
    - {ready: Healthy}
    - ready: Healthy
      spec: {sources: [{helm: {skipCrds: false, valuesObject: {debug: false, limits: {cpu: null}}}}]}
      status: {sync: {comparedTo: {sources: [{helm: {valuesObject: {debug: false, limits: {}}}}]}}}
    - {pending: new source, spec: {sources: [{path: a}]}}
    - {pending: new source, spec: {sources: [{path: a}, {path: b}, {path: c}]}}

- kind: Application.argoproj.io
  object:
    spec:
      sourceHydrator: &hydrator {drySource: {repoURL: git, path: base}, syncSource: {path: out, targetBranch: live}}
    status:
      health: {status: Healthy}
      sync: {status: Synced, comparedTo: {source: {repoURL: git, path: out, targetRevision: live}}}
      sourceHydrator: {currentOperation: {phase: Hydrated, sourceHydrator: *hydrator}}
  cases:
    - {ready: Healthy}
    - {pending: new source, spec: {sourceHydrator: {syncSource: {targetBranch: next}}}}
    - {pending: not hydrated, spec: {sourceHydrator: {drySource: {path: overlay}}}}
    - {pending: not hydrated, metadata: {annotations: {argocd.argoproj.io/hydrate: normal}}}
    - {pending: "hydration is Failed: no push", status: {sourceHydrator: {currentOperation: {phase: Failed, message: no push}}}}

- kind: ApplicationSet.argoproj.io
  object: {status: {conditions: [ErrorOccurred=False, ResourcesUpToDate=True]}}
  cases:
    - {ready: ResourcesUpToDate}
    - {pending: refresh, metadata: {annotations: {argocd.argoproj.io/application-set-refresh: "true"}}}
    - {pending: RolloutProgressing, status: {conditions: [ResourcesUpToDate=True, RolloutProgressing=True]}}
    - {pending: ErrorOccurred, status: {conditions: [ErrorOccurred=True]}}

- kind: AppProject.argoproj.io
  cases:
    - {ready: exists}
    - {ready: exists, status: {jwtTokensByRole: {ci: {}}}}
