apiVersion: v2
name: toolgate-control-plane
description: Toolgate's control plane, on a PostgreSQL that you provide
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.27.0-0'
dependencies:
  - { name: toolgate-common, version: 0.2.0 }
