"""The analyst's page, its JSON API, and the MCP server."""
