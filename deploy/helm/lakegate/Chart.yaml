apiVersion: v2
name: lakegate
description: Lakegate's nine services, on your own Kafka, PostgreSQL, object storage and identity provider
type: application
version: 0.1.0
appVersion: '0.1.0'
kubeVersion: '>=1.30.0-0'
