"""The pages of Attention, Embedding and Position blocks, and the line of text above any page that reads tokens."""
