"""One control loop, and the hosts that it runs on: Kubernetes and Slurm."""
