"""specc and its rivals."""
