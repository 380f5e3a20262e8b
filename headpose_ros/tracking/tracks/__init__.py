"""Who is who: tracks, their scores, association and the search for newcomers."""
