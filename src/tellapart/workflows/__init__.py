"""What each command does: wiring only."""
