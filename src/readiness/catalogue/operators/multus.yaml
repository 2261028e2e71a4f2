operator: Multus
repository: k8snetworkplumbingwg/multus-cni
groups: [k8s.cni.cncf.io]
rules:
  - kind: NetworkAttachmentDefinition
    source: deployments/multus-daemonset.yml
    doc: It exists.
    for: exists
