apiVersion: v2
name: readygate
description: Init containers and hooks that wait for Kubernetes objects and URLs, with the permissions they need
type: library
version: 0.3.0
appVersion: "0.3.0"
keywords: [wait, readiness, hooks, argocd]
