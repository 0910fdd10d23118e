"""What several browser tests do."""


def confirm(page, button):
    """Press a button that asks first, and answer."""
    page.get_by_role("button", name=button).click()
    page.get_by_role("dialog").get_by_role("button", name=button).click()
