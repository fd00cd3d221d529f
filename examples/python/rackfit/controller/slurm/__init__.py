"""The controller for Slurm."""
