"""The seeded generator of reports and questions behind the `sample` dataset."""
