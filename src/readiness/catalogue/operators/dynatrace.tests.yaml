- kind: [DynaKube.dynatrace.com, EdgeConnect.dynatrace.com, DTPrometheus.dynatrace.com]
  object:
    metadata: {generation: 3}
  cases:
    - {ready: Running, status: {phase: Running, conditions: [Tokens=True]}}
    - {pending: Deploying, status: {phase: Deploying, conditions: [Tokens=True]}}
    - {pending: "Error: token expired", status: {phase: Error, conditions: [{type: Tokens, status: "False", message: token expired}]}}
