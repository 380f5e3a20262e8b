"""What the node publishes, one output a file. Each costs nothing while nobody subscribes."""
