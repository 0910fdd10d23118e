"""Our own database, the files kept in it, and the installation that opens them."""
