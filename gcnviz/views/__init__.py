"""The shared state and everything drawn from it, for any host: dashboard, notebook or file."""
