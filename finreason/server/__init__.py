"""Prefect's server, pools, workers and deployments."""
