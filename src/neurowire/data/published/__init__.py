"""Models that others have trained and published: which there are, where their files are, and their tokenizers."""
