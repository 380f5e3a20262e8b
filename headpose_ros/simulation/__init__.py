"""Scenes, a renderer and sensor models: depth images whose true poses are known."""
