"""Several cameras' heads as one list. Nothing here knows ROS."""
