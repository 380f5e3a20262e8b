"""A recording at a glance: the report of `headpose track`, which needs no truth."""
