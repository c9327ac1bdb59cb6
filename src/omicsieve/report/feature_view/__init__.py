"""What the browser needs to show any one feature."""
