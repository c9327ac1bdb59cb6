"""The shortlist, its effects, the modules and the clouds, on real and on planted outcomes."""
