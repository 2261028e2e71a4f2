- kind: [EventBus.argoproj.io, EventSource.argoproj.io, Sensor.argoproj.io]
  cases:
    - {ready: Deployed is True, status: {conditions: [Configured=True, Deployed=True]}}
    - pending: "TriggersProvided is not True: no trigger"
      status: {conditions: [Deployed=True, {type: TriggersProvided, status: "False", message: no trigger}]}
