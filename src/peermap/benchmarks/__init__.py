"""Groupings to beat."""
