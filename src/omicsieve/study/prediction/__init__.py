"""A study's panel, its whole profile, and the evidence on both."""
