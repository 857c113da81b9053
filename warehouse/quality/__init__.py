"""Great Expectations suites. Importing one takes seconds, so do it only to validate."""
