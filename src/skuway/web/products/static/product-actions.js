// The dialogs of the product page: make variants, change the attribute set, duplicate, rename.

import { _, api, ngettext, toast, toastOnNextPage } from "/static/scripts/shell.js";
import { byId, element } from "./dom.js";
import { onSubmit, valueOrThrow } from "./forms.js";
import { createInput } from "./inputs.js";
import { appliesTo, axesOf, fields, productPage, skuInPath } from "./layout.js";
import { tryReading } from "./values.js";

/** `page` gives the `draft` that is shown, and `load()` to show the product again. */
export function setUpActions(page) {
  const dialogs = {
    "make-variants": makeVariants,
    "change-set": changeSet,
    duplicate,
    rename,
  };

  byId("product").addEventListener("click", ({ target }) => {
    const id = target.closest("[data-action]")?.dataset.action;
    if (!id || !page.draft) return;
    if (page.draft.size) return toast(_("Save or discard your changes first."), "warn");

    const form = byId(id).querySelector("form");
    form.reset();
    form.querySelector("[role=alert]").hidden = true;
    const send = dialogs[id](form, page.draft.product);
    onSubmit(form, async () => {
      const said = await send();
      if (!said) return;
      await page.load();
      byId(id).close();
      toast(said);
    });
    byId(id).showModal();
  });
}

// Each of these fills its form, and returns what sends it. That gives the words for its success.

function makeVariants(form, product) {
  const isFixed = product.variants.length > 0 && product.axes.length > 0;
  const axes = axesOf(product.attribute_set_id).filter(
    ({ code }) => !isFixed || product.axes.includes(code),
  );
  const inputs = axes.map((field) => ({
    field,
    ...createInput({ ...field, kind: "multiselect", required: false }, []),
  }));
  const chosen = () =>
    inputs.map(({ field, read }) => [field.code, read().value]).filter(([, options]) => options);

  function showCount() {
    const count = chosen().reduce((all, [, options]) => all * options.length, chosen().length && 1);
    byId("variant-count").textContent = count
      ? ngettext("%(num)s combination.", "%(num)s combinations.", count)
      : _("Tick the options in which the product is sold.");
  }

  const group = ({ field, control }) =>
    element(
      "div",
      { className: "field" },
      element("p", { className: "form-label" }, field.label),
      control,
    );
  byId("variant-options").replaceChildren(...inputs.map(group));
  form.onchange = showCount;
  showCount();

  return async () => {
    const values = {};
    for (const code of ["price", "qty"]) {
      const field = { ...fields.get(code), store: "admin", required: code === "price" };
      const value = valueOrThrow(tryReading(field, form.elements[code].value), field.label);
      if (value !== null) values[code] = value;
    }
    const body = { options: Object.fromEntries(chosen()), values };
    const { skus } = await api("POST", `/api/product-variants/${skuInPath(product.sku)}`, body);
    return ngettext("%(num)s variant made.", "%(num)s variants made.", skus.length);
  };
}

function changeSet(form, product) {
  const choice = form.elements.attribute_set_id;
  choice.value = product.attribute_set_id;

  choice.onchange = () => {
    const moved = { ...product, attribute_set_id: Number(choice.value) };
    const lost = Object.keys(product.values)
      .map((code) => fields.get(code))
      .filter((field) => appliesTo(field, product) && !appliesTo(field, moved))
      .map(({ label }) => label);
    byId("set-effect").textContent = lost.length
      ? _("This set does not have: %(fields)s.", { fields: lost.join(", ") })
      : "";
  };
  choice.onchange();

  return async () => {
    const body = { version: product.version, attribute_set_id: Number(choice.value) };
    await api("PATCH", `/api/products/${skuInPath(product.sku)}`, body);
    return _("The attribute set is changed.");
  };
}

function duplicate(form, product) {
  const { sku, name } = form.elements;
  sku.value = `${product.sku}-1`;
  name.value = product.defaults.name ?? "";

  return async () => {
    const body = { sku: sku.value, name: name.value, copy_of: product.sku };
    const created = await api("POST", "/api/products", body);
    toastOnNextPage(_("The product is created, and not enabled yet."));
    location.assign(productPage(created.sku));
  };
}

function rename(form, product) {
  form.elements.sku.value = product.sku;

  return async () => {
    const body = { sku: form.elements.sku.value };
    await api("POST", `/api/product-renames/${skuInPath(product.sku)}`, body);
    return _("The shop is asked to change the SKU.");
  };
}
