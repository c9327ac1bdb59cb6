"""What held-out scores show: metrics with intervals, and curves."""
