"""Panel layout for the views."""
