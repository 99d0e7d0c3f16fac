"""Front files, importers and quality indicators."""
