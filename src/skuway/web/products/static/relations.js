// Where a product is sold, and the products that it is linked to.

import { _, api } from "/static/scripts/shell.js";
import { PART_NAMES } from "./differences.js";
import { element, icon, iconButton, panel, showRefusal, whenIdle } from "./dom.js";
import { createInput } from "./inputs.js";
import { axesOf, canWrite, fields, productPage } from "./layout.js";
import { fetchProducts } from "./listing.js";

const SUGGESTIONS = 12;

export function placementForm(draft) {
  return ["category_ids", "website_ids"].map((code) =>
    panel(fields.get(code).label, checklistFor(draft, code, fields.get(code))),
  );
}

export function linksForm(draft) {
  const { product } = draft;
  const links = ["links.related", "links.upsell", "links.crosssell"];
  if (product.type_id === "grouped") links.unshift("links.associated");

  const lists = links.map((name) => panel(PART_NAMES[name], productList(draft, name)));
  if (product.type_id !== "configurable") return lists;

  const options = axesOf(product.attribute_set_id).map(({ code, label }) => ({
    value: code,
    label,
  }));
  if (!options.length) {
    const advice = _("This attribute set has no attribute by which variants can differ.");
    const change = actionButton("change-set", _("Change the attribute set"));
    return [panel(PART_NAMES.variants, element("p", {}, advice), change), ...lists];
  }

  const axes = checklistFor(draft, "axes", {
    kind: "multiselect",
    label: PART_NAMES.axes,
    options,
  });
  return [
    panel(
      PART_NAMES.variants,
      actionButton("make-variants", _("Make variants")),
      productList(draft, "variants"),
    ),
    panel(PART_NAMES.axes, axes),
    ...lists,
  ];
}

/** The page's dialog of this id does the rest. */
function actionButton(id, label) {
  const button = element("button", { className: "btn btn-primary mb-3" }, label);
  button.dataset.action = id;
  return canWrite && button;
}

function checklistFor(draft, name, field) {
  const { control, read } = createInput(field, draft.part(name), { disabled: !canWrite });
  control.onchange = () => draft.setPart(name, read().value ?? []);
  return control;
}

function productList(draft, name) {
  const list = element("ul", { className: "linked" });
  const axes = name === "variants" ? draft.product.axes : [];
  const adder =
    canWrite && productFinder(draft, name, (sku) => set([...new Set([...draft.part(name), sku])]));
  let known = new Map();

  function set(skus) {
    draft.setPart(name, skus);
    load();
  }

  function row(sku) {
    const product = known.get(sku);
    const options = axes.map((code) =>
      fields.get(code)?.options.find(({ value }) => value === product?.values[code]),
    );
    const remove = () => {
      set(draft.part(name).filter((other) => other !== sku));
      adder.querySelector("input").focus();
    };

    return element(
      "li",
      {},
      product?.thumbnail
        ? element("img", { className: "thumbnail", src: product.thumbnail, alt: "" })
        : element("span", { className: "thumbnail" }, icon("image")),
      product ? element("a", { href: productPage(sku) }, product.values.name ?? sku) : null,
      element("span", { className: "text-secondary me-auto" }, sku),
      options.map((option) => option && element("span", { className: "chip" }, option.label)),
      canWrite && iconButton("x-lg", _("Remove %(sku)s", { sku }), remove),
    );
  }

  function draw() {
    const rows = draft.part(name).map(row);
    list.replaceChildren(
      ...(rows.length ? rows : [element("li", { className: "text-secondary" }, _("None yet."))]),
    );
  }

  // The SKUs show at once, and their names and pictures follow if they can be had.
  async function load() {
    draw();
    known = await fetchProducts(draft.part(name), {
      store: draft.store,
      columns: ["name", ...axes],
    }).catch(() => known);
    draw();
  }

  load();
  return [list, adder];
}

function productFinder(draft, name, onFound) {
  const suggestions = element("datalist", { id: `suggestions-${name}` });
  const fault = element("div", {
    className: "form-text text-danger w-100",
    role: "alert",
    hidden: true,
  });
  const input = element("input", {
    className: "form-control",
    maxLength: 200,
    autocomplete: "off",
    placeholder: _("Search by SKU or name"),
    ariaLabel: `${PART_NAMES[name]}: ${_("Search by SKU or name")}`,
  });
  input.setAttribute("list", suggestions.id);

  async function find(query) {
    const { products } = await api(
      "GET",
      `/api/products?${new URLSearchParams({ ...query, limit: SUGGESTIONS })}`,
    );
    return products.filter(({ sku }) => sku !== draft.product.sku);
  }

  async function suggest() {
    const found = await find({ search: input.value });
    suggestions.replaceChildren(...found.map(({ sku, values }) => new Option(values.name, sku)));
  }

  async function add() {
    const [named] = await find({ sku: input.value });
    const found = named ? [named] : await find({ search: input.value });
    if (found.length !== 1)
      throw new Error(_("Choose a product from the suggestions, or give its SKU."));

    input.value = "";
    onFound(found[0].sku);
  }

  const showingFaults = (action) =>
    action().then(
      () => showRefusal(fault),
      (error) => showRefusal(fault, error.message),
    );
  input.oninput = whenIdle(() => input.value && showingFaults(suggest));
  const onsubmit = (event) => {
    event.preventDefault();
    showingFaults(add);
  };

  const button = element("button", { className: "btn btn-secondary" }, _("Add"));
  return element("form", { className: "finder", onsubmit }, input, suggestions, button, fault);
}
