"""The parts of a study's page, one for each question that a reader asks."""
