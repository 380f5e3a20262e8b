"""Builds every shipped model from a seed. The only place that imports torch or anny."""
