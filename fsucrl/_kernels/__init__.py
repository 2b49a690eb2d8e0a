"""Compiled loops. They see only arrays, and trust what they are given."""
