apiVersion: v2
name: example
description: A web server that starts after its migration, with a gate at each step of the release
version: 0.1.0
dependencies:
  - name: readygate
    version: 0.3.0
    repository: file://../readygate
