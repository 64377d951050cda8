"""Models that turn past group returns into weights."""
