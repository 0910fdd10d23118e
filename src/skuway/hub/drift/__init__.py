"""The hub and the shop side by side: pulling the shop in, finding drift, and settling it."""
