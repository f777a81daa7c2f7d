"""A case, or a part of a day, as one HTML file that plays with no Python and no network."""
