"""What every other part agrees on: protocols, the schedule, seeds and errors."""
