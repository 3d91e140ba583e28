"""What an agent does its work with: the core's own models, or the user's regressor.

Nothing here knows about agents or players. An opponent comes as a `_core.PlayerSpec`.
"""
