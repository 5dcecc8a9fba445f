"""Lessons: their files, someone's attempt at one, the facts that they ask about, and the glossary."""
