"""From a name to the figures of the open filings that it may mean."""
