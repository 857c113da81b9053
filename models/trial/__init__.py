"""Short trainings that show whether a device gives the CPU's results, and how fast it is."""
