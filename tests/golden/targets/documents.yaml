%YAML 1.2
---
- job/first
...
---
# A document with nothing in it.
---
kind: Job
name: second
--- [job/third, {kind: Job, name: fourth}]
---
- kind: Job
  name: !!str 5
  selector: >-
    app=shop,
    step=fifth
- |
  job/sixth
