"""What each command prints, for people and as JSON."""
