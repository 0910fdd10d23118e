// The dialog that creates a product.

import { _, api, toastOnNextPage } from "/static/scripts/shell.js";
import { byId } from "./dom.js";
import { onSubmit, valueOrThrow } from "./forms.js";
import { appliesTo, axesOf, fields, productPage } from "./layout.js";
import { tryReading } from "./values.js";

export function setUpNewProduct() {
  const form = byId("new-product").querySelector("form");
  const { sku, name, price, qty, type_id: type, attribute_set_id: set } = form.elements;

  /** Variants need an attribute to differ by, which not every set has. */
  function fitToType() {
    const hasAxes = (option) => axesOf(Number(option.value)).length > 0;
    const needsAxes = type.value === "configurable" && [...set.options].some(hasAxes);
    for (const option of set.options) option.disabled = needsAxes && !hasAxes(option);
    if (set.selectedOptions[0].disabled) set.value = [...set.options].find(hasAxes).value;

    const hasOwn = appliesTo(fields.get("qty"), { type_id: type.value });
    for (const input of [price, qty]) input.parentElement.hidden = !hasOwn;
  }

  function read(input) {
    const field = { ...fields.get(input.name), required: false };
    const text = input.parentElement.hidden ? "" : input.value;
    return valueOrThrow(tryReading(field, text), field.label);
  }

  type.onchange = fitToType;
  onSubmit(form, async () => {
    const created = await api("POST", "/api/products", {
      sku: sku.value,
      name: name.value,
      price: read(price),
      values: read(qty) === null ? {} : { qty: read(qty) },
      type_id: type.value,
      attribute_set_id: Number(set.value),
    });
    toastOnNextPage(_("The product is created, and not enabled yet."));
    location.assign(productPage(created.sku));
  });
}
