"""What the kernel and the explorer both speak of. No rule of the game is here."""
