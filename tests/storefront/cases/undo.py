from tests.storefront.case import Round, case


@case
def undone_price_and_stock(shop):
    item = shop.create()
    yield Round.CREATE
    shop.look(item)

    shop.change(item, undoable=True, price=1, qty=0)
    yield Round.CHANGE
    shop.expect_sold_out(item)

    shop.changes.undo = True
    yield Round.CHANGE_BACK
    shop.expect_for_sale(item, 10)


@case
def undone_creation(shop):
    shop.create("draft", product_online=0)
    yield Round.CREATE
    shop.listing()

    item = shop.create(undoable=True)
    yield Round.CHANGE
    shop.expect_for_sale(item, 10)

    shop.changes.undo = True
    yield Round.CHANGE_BACK
    shop.expect_gone(item)


@case
def undone_deletion(shop):
    item = shop.create()
    yield Round.CREATE
    shop.look(item)

    shop.changes.undoable_deleted.append(item.sku)
    yield Round.CHANGE
    shop.expect_gone(item)

    shop.changes.undo = True
    yield Round.CHANGE_BACK
    shop.expect_for_sale(item, 10)


@case(only="hub")
def restored_version(shop):
    item = shop.create()
    yield Round.CREATE

    shop.change(item, price=99, product_online=0)
    yield Round.CHANGE
    shop.expect_gone(item)

    shop.changes.restored.append(item.sku)
    yield Round.CHANGE_BACK
    shop.expect_for_sale(item, 10)
