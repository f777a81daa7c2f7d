"""A replay as users ask for it: books, cursors and tables."""
