"""The generic head, and what is learned of each person's own."""
