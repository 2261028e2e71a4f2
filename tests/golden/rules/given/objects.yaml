# Each custom object has a Ready condition, so that none depends on a guess where no rule is for it.
--- {apiVersion: example.com/v1, kind: Widget, metadata: {name: green}, spec: {version: "1.10"},
     status: {shade: green, version: "1.10", conditions: [{type: Ready, status: "False"}]}}
--- {apiVersion: example.com/v1, kind: Widget, metadata: {name: yellow}, spec: {version: "1.10"},
     status: {shade: yellow, version: "1.1", conditions: [{type: Ready, status: "False"}]}}
--- {apiVersion: example.com/v1, kind: Widget, metadata: {name: red}, status: {shade: red, conditions: [{type: Ready, status: "True"}]}}
--- {apiVersion: example.com/v1, kind: Widget, metadata: {name: broken},
     status: {shade: green, conditions: [{type: Ready, status: "False"}, {type: Broken, status: "True"}]}}
--- {apiVersion: example.com/v1, kind: Gadget, metadata: {name: unsynced}, status: {conditions: [{type: Ready, status: "True"}]}}
--- {apiVersion: example.com/v1, kind: Gadget, metadata: {name: unready},
     status: {conditions: [{type: Ready, status: "False"}, {type: Synced, status: "True"}]}}
--- {apiVersion: example.com/v1, kind: Gadget, metadata: {name: both},
     status: {conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}]}}
--- {apiVersion: example.com/v1, kind: Gizmo, metadata: {name: unsynced}, status: {conditions: [{type: Ready, status: "True"}]}}
--- {apiVersion: v1, kind: Service, metadata: {name: empty}, spec: {selector: {app: web}, ports: [{port: 80}]}}
--- {apiVersion: v1, kind: Service, metadata: {name: bypassed}, spec: {selector: {app: web}, ports: [{port: 80}]},
     status: {conditions: [{type: Bypassed, status: "True"}]}}
--- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: new, labels: {version: "1.10"}}, status: {phase: Bound}}
--- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: old, labels: {version: "1.1"}}, status: {phase: Bound}}
--- {apiVersion: apps/v1, kind: Deployment, metadata: {name: half, generation: 1}, spec: {replicas: 2},
     status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 1}}
--- {apiVersion: batch/v1, kind: Job, metadata: {name: failed}, status: {conditions: [{type: Failed, status: "True"}]}}
