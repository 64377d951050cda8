"""Sharpe ratio inference and the quality of groups."""
