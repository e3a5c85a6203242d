"""The user's SQL: the connection that it runs on, and the jobs that it starts."""
