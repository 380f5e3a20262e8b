"""Bags, data sets and image folders, all read as one stream of frames."""
