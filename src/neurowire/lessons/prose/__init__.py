"""A lesson's words on their way to the screen: Markdown, formulas and line breaks."""
