"""Loading the hub's JSONL files into the shop, and answering each line."""
