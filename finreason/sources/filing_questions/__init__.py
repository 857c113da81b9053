"""Our model-written questions about public filings, and the addresses of those filings."""
