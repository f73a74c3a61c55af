"""The paper's theorems as claims, with the constants that it leaves implicit."""
