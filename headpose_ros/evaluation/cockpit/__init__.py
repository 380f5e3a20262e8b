"""The figures in docs/cockpit.md: `python -m headpose_ros.evaluation.cockpit`."""
