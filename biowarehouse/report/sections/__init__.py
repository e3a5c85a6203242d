"""The report's sections. Each module's `groups(snapshot)` says which figures the warehouse has something for."""
