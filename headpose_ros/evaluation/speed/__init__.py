"""`headpose bench`: the tracker timed beside its fastest peer."""
