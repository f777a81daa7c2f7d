"""Tell from its header which layout a file has, or why it has none."""
