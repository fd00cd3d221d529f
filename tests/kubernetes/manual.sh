#!/usr/bin/env bash
# The commands that docs/kubernetes.md shows. operating_test.py runs them on its cluster.
set -euo pipefail
cd "$(dirname "$0")/../.."

helm install rackfit examples/kubernetes/chart --namespace rackfit --create-namespace \
    --set image=registry.example/rackfit:2.0.0
rackfit-controller kubernetes --once
helm upgrade rackfit examples/kubernetes/chart --namespace rackfit --reuse-values --set apply=true
kubectl create --filename examples/kubernetes/train.yaml
kubectl get events --field-selector source=rackfit
helm uninstall rackfit --namespace rackfit
rackfit-controller kubernetes --remove --apply
