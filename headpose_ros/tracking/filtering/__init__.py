"""Measurements, and how they are gated, fused and filtered."""
