"""Daily scans that remove what is older than the `[retention]` settings allow."""
