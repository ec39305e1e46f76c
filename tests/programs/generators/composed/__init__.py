"""Programs for a long campaign, each a product of independent choices. program.py puts them in order."""
