"""The ROS 2 adapter, and the only place that imports rclpy."""
