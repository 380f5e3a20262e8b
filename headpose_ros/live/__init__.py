"""A RealSense straight into the tracker, with no ROS."""
