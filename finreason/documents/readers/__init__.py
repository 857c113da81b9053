"""One reader for each format: bytes in, paragraphs and grids out."""
