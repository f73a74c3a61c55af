"""The `teachcert` command."""
