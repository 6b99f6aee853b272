"""The MCP interface. `endpoint` and `wire` do not import the SDK, which takes as long to load as all the rest."""
