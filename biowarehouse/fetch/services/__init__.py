"""The HTTP client, and one module a service. They download to files, and know nothing of the warehouse."""
