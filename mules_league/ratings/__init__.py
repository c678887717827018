"""Ratings, standings and the A/B test: functions of results, with no SQL."""
