"""ipywidgets layout for the views."""
