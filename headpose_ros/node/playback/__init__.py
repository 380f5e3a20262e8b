"""Clients of the node, which play recordings to it and time it."""
