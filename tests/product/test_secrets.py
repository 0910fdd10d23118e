import pytest

from skuway.product.problem import Problem
from skuway.product.secrets import is_mistyped_url


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            '"https://cdn.test/a.jpg?token=hunter2" is gone.',
            '"https://cdn.test/a.jpg?***" is gone.',
        ),
        ("See https://cdn.test/a.jpg?w=1&X-Sig=hunter2.", "See https://cdn.test/a.jpg?***."),
        ("https://cdn.test/a.jpg?hunter2", "https://cdn.test/a.jpg?***"),
        ("https://cdn.test/my sofa.jpg?k=hunter2", "https://cdn.test/my sofa.jpg?***"),
        ("cdn.test/a.jpg?k=hunter2", "cdn.test/a.jpg?***"),
        ("https://hunter2@cdn.test/a.jpg", "https://***@cdn.test/a.jpg"),
        ("ftp://hub:hun@ter/2@host/in", "ftp://hub:***@host/in"),
        ("ftp:/hub:hunter2@host", "ftp:/hub:***@host"),
        ("http://cdn.test:8080/sofa@2x.jpg", None),
        ("Is it 1.5? Write to a@b.test, or add ?encoding= to it.", None),
    ],
)
def test_a_problem_holds_no_secret_of_a_url(text, shown):
    assert Problem("any", text).cause == (shown or text)


@pytest.mark.parametrize("folder", ["exchange", "ftp/in", "/srv/me@work/in", "/mnt/10:30/in"])
def test_a_folder_is_not_taken_for_a_mistyped_url(folder):
    assert not is_mistyped_url(folder)
