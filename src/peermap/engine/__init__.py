"""Candidates, selection and the walk-forward test. It knows protocols, never methods."""
