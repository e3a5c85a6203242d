"""Requests, the runner that turns them into runs, and what a run is given to work with. It knows no model."""

TASKS = ("train", "predict", "evaluate")
