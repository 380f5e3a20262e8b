"""Who faces what, and the events that follow from it. Nothing here knows ROS."""
