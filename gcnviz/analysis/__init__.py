"""Predictions and what can be learnt from them, as plain functions."""
