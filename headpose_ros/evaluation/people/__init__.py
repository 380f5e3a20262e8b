"""Measures the figures in docs/attention.md and docs/several-cameras.md."""
