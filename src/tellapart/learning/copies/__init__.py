"""Telling copies of one picture from different pictures that look the same."""
