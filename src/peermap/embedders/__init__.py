"""How returns become features, and features become a map."""
