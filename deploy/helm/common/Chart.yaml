apiVersion: v2
name: toolgate-common
description: The templates that both of Toolgate's charts use
type: library
version: 0.2.0
