"""Folders, archives and files, opened as tables of cells."""
