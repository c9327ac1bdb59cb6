"""Several assays of the same samples, read alone and joined as one study."""
