"""Depth encodings, calibration, the pose CSV and the parameter file."""
