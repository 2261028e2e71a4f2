- kind: widgets.example.com
  forAny: ["jsonpath={.status.shade}=green", "jsonpath={.status.shade}=yellow"]
  failOn: condition=Broken
- {kind: Service, for: exists}
# `ready` adds to our own rule, and failOn alone keeps it.
- &synced {kind: Gadget.example.com, for: [ready, condition=Synced]}
- {<<: *synced, kind: Gizmo, apiVersion: example.com/v1}
- KIND: pvc
  FailOn: "jsonpath={.metadata.labels.version}==1.10"#comment
