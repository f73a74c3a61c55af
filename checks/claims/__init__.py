"""Claims, the language that users write them in, and the one judge."""
