"""The pipeline, one stage a file. It knows no ROS, and no files but its models."""
