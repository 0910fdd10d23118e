from hypothesis import given
from hypothesis import strategies as st

from skuway.product.change import Action, Category, Image, Members, ProductChange
from skuway.product.folding import fold, fold_members

websites = st.lists(st.integers(1, 4), unique=True, max_size=3)
changes_of_websites = st.builds(Members, websites, websites, st.booleans())


def applied(held, change):
    return (set() if change.exact else held - set(change.remove)) | set(change.put)


@given(websites, st.lists(changes_of_websites, min_size=1, max_size=4))
def test_a_folded_collection_has_the_effect_of_its_changes_in_turn(held, changes):
    in_turn, folded = set(held), None
    for change in changes:
        in_turn, folded = applied(in_turn, change), fold_members(folded, change)

    assert applied(set(held), folded) == in_turn
    assert fold_members(folded, changes[-1]) == folded


def test_values_are_folded_by_store_and_a_cleared_one_stays_cleared():
    earlier = ProductChange("A", values={"admin": {"name": "Sofa", "price": 1}})
    later = ProductChange("A", values={"admin": {"price": None}, "fr": {"name": "Canapé"}})

    assert fold(earlier, later).values == {
        "admin": {"name": "Sofa", "price": None},
        "fr": {"name": "Canapé"},
    }
    assert earlier.values == {"admin": {"name": "Sofa", "price": 1}}


def test_a_member_keeps_what_the_later_change_leaves_unsaid():
    folded = fold_members(Members([Category(3, position=7)]), Members([Category(3)], exact=True))

    assert folded == Members([Category(3, position=7)], exact=True)


def test_a_role_moves_to_the_image_that_claims_it():
    earlier = Members([Image("a", roles=["image", "thumbnail"])])

    folded = fold_members(earlier, Members([Image("b", roles=["image"])]))

    assert [image.roles for image in folded.put] == [["thumbnail"], ["image"]]


def test_a_change_after_a_deletion_replaces():
    assert fold(ProductChange("A", Action.DELETE), ProductChange("A")).action is Action.REPLACE
