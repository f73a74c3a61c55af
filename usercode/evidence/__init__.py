"""What may be taken for granted of a user's Python. A shortcut is taken only on this evidence."""
