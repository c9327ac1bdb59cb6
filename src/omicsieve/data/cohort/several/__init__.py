"""Several cohorts, read alone and joined as one study."""
