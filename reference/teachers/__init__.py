"""The paper's teachers, one to a file. A function starts each from a `Setting`."""
