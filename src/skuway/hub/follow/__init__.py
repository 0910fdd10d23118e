"""Following the shop: what others change there becomes versions, and drift until settled."""
