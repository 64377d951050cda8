"""What every other part agrees on: protocols, the guarded plugin, seeds and errors."""
