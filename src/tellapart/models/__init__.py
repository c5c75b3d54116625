"""Fitting a model, and assembling, loading and running its file."""
