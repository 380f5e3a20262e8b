"""Poses, cameras and small matrices. Nothing here knows of heads."""
