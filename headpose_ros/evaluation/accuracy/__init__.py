"""The accuracy suite: `python -m headpose_ros.evaluation.accuracy --help`."""
