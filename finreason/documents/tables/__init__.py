"""From any format's grid to rows, columns and units."""
