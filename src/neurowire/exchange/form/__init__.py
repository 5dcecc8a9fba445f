"""A form for one case. The window shows it as Try it, and `page.py` writes it as a page for a browser.

The page's scripts are in `neurowire_resources/form/`. Each does what the module of the same name does here.
"""
