"""The section on prediction: its tables, plots and methods text."""
