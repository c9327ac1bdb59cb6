"""The paragraphs of a methods section. Each says only what this study did."""
