kind: Deployment
for: jsonpath={.status.availableReplicas}>=1
