"""Laws of chance, and the coins that sampled and replayed runs get."""
