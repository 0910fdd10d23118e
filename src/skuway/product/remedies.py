"""Remedies for which `skuway import` has a flag.

A problem may be read in the web app, a report or any command, so its remedy names no flag.
The command that has one puts it in: see `skuway.cli.import_advice`.
"""

from skuway.product.message import Message

DATE_ORDER = Message("Write the date as in 2026-12-31, or set the source's date order.")
DECIMAL_MARK = Message("Write such numbers as 1234 or 1.2340, or set the source's decimal mark.")
ENCODING = Message("Save it as UTF-8, or choose its encoding.")
NO_STORE = Message("Choose no store view for the file.")
CREATE_OPTION = Message("Add it to the attribute in Magento.")
MEDIA = Message("Name the shop's media folder in the setting shop.media.")
IMAGE_NAME = Message("Check its name, or give its full URL.")
IMAGE_HOST = Message("List that host in images.allowed_hosts if you trust it.")
