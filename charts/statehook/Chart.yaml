apiVersion: v2
name: statehook
description: PostgreSQL clusters, SQL databases and OpenStack Cinder, as hooks for Metacontroller
type: application
# The Pods' preStop sleep needs 1.30.
kubeVersion: ">=1.30.0-0"
# `make generate` copies both from internal/common/version.
version: 0.2.0
appVersion: 0.2.0
