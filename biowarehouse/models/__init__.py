"""The models: one package a family, and the registry that finds them by name."""
