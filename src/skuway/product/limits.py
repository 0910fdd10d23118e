"""Every limit on input. `docs/reference/limits.md` states each under its name here."""

MEGABYTE = 1024 * 1024

# Files
FILE_BYTES = 4096 * MEGABYTE
FILE_NAME_BYTES = 200
MARKER_BYTES = MEGABYTE
"""An .ok file in the drop folder."""

# Tables
HEADER_SEARCH_ROWS = 30
COLUMNS = 5_000
CELL_CHARACTERS = 4 * MEGABYTE
ROW_CHARACTERS = 16 * MEGABYTE
PRODUCT_ROWS = 20_000
"""The rows of one SKU, which are held together."""
XLSX_ROWS = 1_048_576
XLSX_EXPANDED_BYTES = 2048 * MEGABYTE
XLSX_PART_BYTES = 128 * MEGABYTE
"""A part of a workbook that is held whole, such as its shared strings or its styles."""
SHEETS = 256

# Feeds
ARCHIVE_BYTES = 256 * MEGABYTE
"""What any gzip or ZIP file may unpack to."""
ARCHIVE_RATIO = 200
"""A larger one may unpack to this many times its size, up to FILE_BYTES."""
ARCHIVE_FILES = 100_000
ARCHIVE_TABLES = 20
XML_DEPTH = 64
FORMULA_CHARACTERS = 2_000
FORMULA_DEPTH = 50
FORMULAS = 200
FEED_REDIRECTS = 5
FEED_SECONDS = 1_800

# JSON
JSON_DEPTH = 32
PRODUCT_BYTES = 64 * MEGABYTE
"""One record of a JSON or XML input, one line of a JSONL file, or one row of a worksheet."""
PRODUCT_VALUES = 1_000_000
"""In one of those. A value of three bytes takes a hundred in memory."""

# Products
SKU_CHARACTERS = 64
VARCHAR_CHARACTERS = 255

# Images
IMAGE_BYTES = 32 * MEGABYTE
IMAGE_PIXELS = 80_000_000
IMAGE_REDIRECTS = 5
IMAGE_SECONDS = 120

# Requests
REQUEST_BYTES = 1024 * MEGABYTE
"""A body under /rest."""
REQUEST_ITEMS = 500_000
API_BODY_BYTES = 32 * MEGABYTE
"""A JSON body under /api."""
FORM_BYTES = 64 * 1024
"""Any body sent without credentials, such as a login."""
PAGE_ROWS = 1_000
"""One page of a list under /api."""
REST_PAGE_ROWS = 10_000
SEARCH_CHARACTERS = 200
SEARCH_FILTERS = 50
SEARCH_PARAMETERS = 300
"""Of Magento's `searchCriteria`."""
NAMED_SKUS = 20_000
"""The SKUs that a bulk action lists one by one."""
LIST_MEMBERS = 5_000
"""The categories, links or variants in one edit of a product."""
NEW_VARIANTS = 500
"""The variants that are made in one step."""
GALLERY_IMAGES = 200
"""The images in one edit of a product."""

# Access
REQUESTS_PER_MINUTE = 6000
"""For one user or token, in one process."""
LOGINS_PER_MINUTE = 60
"""From one address."""
LOGIN_FAILURES = 6
LOCK_OUT_SECONDS = 1800
SHORTEST_PASSWORD = 10
LONGEST_PASSWORD = 256
