"""A case as one file to hand on: a page that plays with no Python and no network, a report, a picture or a film."""
