"""The proof of a verdict as a file, which docs/verdict-certificates.md specifies."""
