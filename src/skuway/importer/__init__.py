"""The shop side: the receiver, bulk requests, uploads and pipelines."""
