"""For a seated person: angles from straight ahead, simulator output, and the body's heading."""
