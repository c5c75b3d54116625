"""Spreading the work on photos over a Ray cluster. Ray is imported only when it is asked for."""
