"""Reading, cleaning and writing posts."""
