"""One module for each command. Each defines `command`, and imports heavy code only when run."""
