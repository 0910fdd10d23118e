"""Every limit on input. `docs/reference/limits.md` states them for users."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 4096 * MEGABYTE
REQUEST_BYTES = 1024 * MEGABYTE
REQUEST_ITEMS = 500_000
JSON_DEPTH = 32
PRODUCT_BYTES = 64 * MEGABYTE
"""One item of a JSON input, or one line of a JSONL file."""
CELL_CHARACTERS = 4 * MEGABYTE
COLUMNS = 5_000
XLSX_EXPANDED_BYTES = 2048 * MEGABYTE
IMAGE_BYTES = 32 * MEGABYTE
IMAGE_PIXELS = 80_000_000
IMAGE_REDIRECTS = 5
SKU_CHARACTERS = 64

API_BODY_BYTES = 32 * MEGABYTE
"""A JSON body under /api."""
FORM_BYTES = 64 * 1024
"""Any body sent without credentials, such as a login."""
REQUESTS_PER_MINUTE = 6000
"""For one user or token, in one process."""
LOGINS_PER_MINUTE = 60
"""From one address."""
LOGIN_FAILURES = 6
LOCK_OUT_SECONDS = 1800
