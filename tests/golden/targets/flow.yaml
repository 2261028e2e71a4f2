    # The whole text has a margin, and flow collections go on to the left of where they began.
    - {kind: Job,
    name: migrate}
    - kind: [
    Deployment,
          StatefulSet,
    ]
      selector: {
      app: api,
        tier: web
      }
      for: [ready,
     "condition=Available"
    ]
