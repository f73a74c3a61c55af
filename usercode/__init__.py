"""All that handles a user's Python: loading it, the evidence about it, and stand-ins."""
