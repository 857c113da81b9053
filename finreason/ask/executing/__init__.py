"""From a query to a program over cited figures. Nothing here sees the question."""
