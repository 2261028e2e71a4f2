operator: Gatekeeper
repository: open-policy-agent/gatekeeper
groups: [templates.gatekeeper.sh, constraints.gatekeeper.sh]
rules:
  # `created` needs only one Pod to have no errors, with any generation.
  - kind: ConstraintTemplate.templates.gatekeeper.sh
    source: [pkg/controller/constrainttemplate/constrainttemplate_controller.go, pkg/controller/constrainttemplatestatus/constrainttemplatestatus_controller.go]
    doc: Created, and every Pod that reports has loaded this generation with no error.
    pendingOn: code=unloaded
    for:
      - jsonpath={.status.created}=true: "created is {.status.created}"

  # Violations are what a constraint is for, and say nothing of whether it works.
  - kind: "*.constraints.gatekeeper.sh"
    source: [pkg/controller/constraint/constraint_controller.go, pkg/controller/constraintstatus/constraintstatus_controller.go]
    doc: Every Pod that reports enforces this generation, with no error. Violations do not count.
    pendingOn: [code=unloaded, code=unenforced]
    for:
      - jsonpath={.status.byPod[0].enforced}=true: enforced by every Pod that reports
