"""Validation, files and the machine. Nothing here knows about learning."""
