operator: OLM v1
repository: operator-framework/operator-controller
groups: [olm.operatorframework.io]
rules:
  - kind: ClusterExtension
    source: internal/operator-controller/controllers/common_controller.go
    doc: Installed, and Progressing has the reason Succeeded. Fails† if Progressing is False.
    # It is not retried, but a change to a catalog starts it again.
    provisionalFailOn: condition=Progressing=False
    pendingOn:
      # Installed stays True of the old bundle while an upgrade is tried.
      - jsonpath={.status.conditions[?(@.type=="Progressing")].reason}!=Succeeded:
          "{.status.conditions[?(@.type=='Progressing')].reason}: {.status.conditions[?(@.type=='Progressing')].message}"
      - condition=Available=False|Unknown
    for: [condition=Installed, condition=Progressing]

  - kind: ClusterCatalog
    source: internal/catalogd/controllers/core/clustercatalog_controller.go
    doc: Serving, for this generation. Fails† if Progressing is False.
    provisionalFailOn: condition=Progressing=False
    # A poll that fails leaves the right content served, so Retrying is only the reason.
    for:
      - condition=Serving: "Serving is {.status.conditions[?(@.type=='Serving')].status}: {.status.conditions[?(@.type=='Progressing')].message}"
