"""The model registry, runs, and the ways to start them."""

TASKS = ("train", "predict", "evaluate")
