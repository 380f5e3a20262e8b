"""The node `headpose_merge`, which makes one list of people from several trackers."""
