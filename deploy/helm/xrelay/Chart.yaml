apiVersion: v2
name: xrelay
description: A cross-chain relayer, as identical replicas on a PostgreSQL that you provide
type: application
version: 0.2.0
appVersion: 0.2.0
