"""One Magento shop: its structure, the reader, the loader and the sandbox."""
