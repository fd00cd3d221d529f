"""The controller for Kubernetes."""
