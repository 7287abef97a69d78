"""Results as files for people and for other tools, one format per module."""
