"""Taking work elsewhere: charts and diagrams as SVG, and reports."""
