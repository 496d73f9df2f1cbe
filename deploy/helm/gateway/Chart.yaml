apiVersion: v2
name: toolgate-gateway
description: A group of Toolgate gateways, which decide and record MCP calls
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.27.0-0'
dependencies:
  - { name: toolgate-common, version: 0.2.0 }
