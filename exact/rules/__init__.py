"""The game between a teacher and every learner. The kernel and the explorer share it."""
