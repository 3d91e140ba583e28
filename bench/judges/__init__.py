"""Measures of an agent's strength against exact play, one module for each game."""
