# Every key and every form of selector.
- kind: StatefulSet
  apiVersion: apps/v1
  name: postgres
  namespace: data
  minReplicas: 2
- {kind: Deployment, selector: {app: api, tier: web}, minReplicas: 50%}
- {kind: [Deployment, sts], selector: "a=1,b==2,c!=3,d in (x, y),e notin (z),f,!g,h>1,i<9", namespace: edge}
- {kind: "ds,rs", selector: app.kubernetes.io/name=agent, namespace: "*"}
- kind: Pod
  selector:
    matchLabels: {app: agent}
    matchExpressions:
      - {key: track, operator: In, values: [old, canary]}
      - {key: zone, operator: NotIn, values: [a]}
      - {key: live, operator: Exists}
      - {key: held, operator: DoesNotExist}
  fieldSelector: status.phase!=Failed,spec.restartPolicy==Always
  sameNode: true
  minObjects: 1
- {kind: Job, name: migrate, selector: release=7, assumeDoneAfter: 1.5m}
- {kind: Service, name: cache, minReplicas: 2}
- {kind: PersistentVolumeClaim}
- {kind: clusterissuers.cert-manager.io, name: acme, clusterScoped: yes, failOn: condition=Ready=False}
- kind: widgets
  apiVersion: example.com/v1beta1
  namespace: lab
  for: [ready, condition=Synced]
  failOn: [condition=Stalled, "jsonpath={.status.phase}=Broken"]
- {kind: gadgets.v2.example.com, apiVersion: example.com/v2, name: main}
- {url: "http://api.internal/status", for: "jsonpath={.up}=true", failOn: "jsonpath={.fatal}"}
# Keys, kinds and checks in any case.
- {KIND: JOB, Name: seed, FOR: Finished, samenode: Off}
# Values stay as typed.
- {kind: cm, name: 1.10, selector: {version: 1.10, whole: 2.0, octal: 010, big: 1e3, hex: 0x1F, flag: yes, truth: True}}
- {kind: cm, name: 007, namespace: 123, selector: "blank="}
- job/beside-mappings --for finished
