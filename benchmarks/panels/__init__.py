"""Panels and the whole profile beside their peers, and the honesty of their intervals."""
