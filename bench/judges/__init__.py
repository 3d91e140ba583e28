"""Judges of strength, by exact play or by other programs, and of time keeping."""
