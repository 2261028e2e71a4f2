- kind: [Queue.sqs.services.k8s.aws, DBInstance.rds.services.k8s.aws]
  object:
    status: {status: available}
  cases:
    - {ready: ACK.ResourceSynced, status: {conditions: [ACK.ResourceSynced=True]}}
    - {ready: ACK.ResourceSynced, status: {conditions: [ACK.ResourceSynced=True, ACK.Advisory=True, Ready=True]}}
    - {pending: ACK.ResourceSynced, status: {conditions: [ACK.ResourceSynced=False]}}
    - {pending: ACK.ResourceSynced, status: {conditions: [ACK.ReferencesResolved=Unknown]}}
    - {pending: ACK.Recoverable, status: {conditions: [ACK.ResourceSynced=True, ACK.Recoverable=True]}}
    - {pending: Ready, status: {conditions: [ACK.ResourceSynced=True, Ready=False]}}
    - {provisional: ACK.Terminal, status: {conditions: [ACK.ResourceSynced=True, ACK.Terminal=True]}}

- kind: [FieldExport.services.k8s.aws, IAMRoleSelector.services.k8s.aws]
  cases:
    - {ready: exists}
    - {pending: ACK.Recoverable, status: {conditions: [ACK.Recoverable=True]}}

- kind: AdoptedResource.services.k8s.aws
  cases:
    - {ready: ACK.Adopted, status: {conditions: [ACK.Adopted=True]}}
    - {pending: ACK.Adopted is False, status: {conditions: [ACK.Adopted=False]}}
