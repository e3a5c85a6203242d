"""The model registry, runs, and the ways to start them."""
