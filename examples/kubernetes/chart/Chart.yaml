apiVersion: v2
name: rackfit
description: Keeps the slices of jobs in one NVLink domain, mends them, and defragments the cluster
version: 2.0.0
appVersion: 2.0.0
kubeVersion: ">=1.30.0-0"
