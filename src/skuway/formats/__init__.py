"""Files and payloads, to and from product changes and outcomes."""
