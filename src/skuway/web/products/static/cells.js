// The grid's columns, and what their cells look like.

import { _ } from "/static/scripts/shell.js";
import { element, icon } from "./dom.js";
import { appliesTo, isEditable, productPage, stores } from "./layout.js";
import { reasonsOf, stateBadge } from "./publication.js";
import { NUMBER_KINDS, showValue, switchValues } from "./values.js";

const SIZES = {
  sku: { width: 140, frozen: true },
  name: { minWidth: 220, maxWidth: 520, widthGrow: 3 },
  publication: { minWidth: 150, widthGrow: 2 },
  status: { width: 92 },
  completeness: { width: 124 },
  updated_at: { width: 128 },
};
const SIZES_BY_KIND = {
  price: { width: 120 },
  number: { width: 112 },
  integer: { width: 112 },
  boolean: { width: 112 },
  long_text: { minWidth: 260, widthGrow: 3 },
};

export function gridColumns(grid, onSort) {
  const gutter = { gutter: true, frozen: true, resizable: false, cssClass: "gutter" };
  const thumbnailTitle = element("span", { className: "visually-hidden" }, _("Image"));

  return [
    {
      ...gutter,
      width: 40,
      title: grid.selection.allBox,
      paint: (cell, row) => paintBox(grid, cell, row),
    },
    {
      ...gutter,
      width: 44,
      title: thumbnailTitle,
      paint: (cell, row) => paintThumbnail(grid, cell, row),
    },
    ...grid.fields.map((field, column) => ({
      ...(SIZES[field.code] ?? SIZES_BY_KIND[field.kind] ?? { minWidth: 150 }),
      cssClass: isFigure(field) ? "number" : `is-${field.kind}`,
      title: columnTitle(field, grid.listing.view.sort, onSort),
      paint: (cell, row) => paintCell(grid, cell, { row, column }),
    })),
  ];
}

/** Return what there is to say about a cell, for its tooltip and the line under the grid. */
export function remarkOn({ product, field, edit, saved, isInherited }) {
  if (edit?.error) return edit.error;
  if (edit?.refusal) return edit.refusal;
  if (edit) return _("Not saved yet. It was: %(value)s", { value: showValue(field, saved) || "—" });
  if (field.code === "publication") return reasonsOf(product);
  if (!appliesTo(field, product))
    return _("This product’s family or type does not have this attribute.");
  return isInherited ? _("The default value. Type to give this store view its own.") : "";
}

function isFigure(field) {
  return NUMBER_KINDS.includes(field.kind) && field.code !== "completeness";
}

function columnTitle(field, sort, onSort) {
  const label = element("span", { className: "text-truncate" }, field.label);
  if (!field.sortable) return element("span", { className: "column-title" }, label);

  const arrow = { [field.code]: "arrow-up", [`-${field.code}`]: "arrow-down" }[sort];
  const title = _("Sort by %(field)s", { field: field.label });
  const properties = { id: `sort-${field.code}`, type: "button", className: "column-title", title };
  return element(
    "button",
    { ...properties, onclick: () => onSort(field.code) },
    label,
    arrow && icon(arrow),
  );
}

function paintBox(grid, cell, row) {
  const { sku } = grid.products[row];
  const checked = grid.selection.has(sku);
  const ariaLabel = _("Select %(sku)s", { sku });

  cell.parentElement.classList.toggle("is-chosen", checked);
  cell.replaceChildren(
    element("input", {
      type: "checkbox",
      className: "form-check-input",
      tabIndex: -1,
      checked,
      ariaLabel,
    }),
  );
}

function paintThumbnail(grid, cell, row) {
  const { thumbnail } = grid.products[row];
  if (thumbnail && cell.firstChild?.getAttribute?.("src") === thumbnail) return;

  cell.replaceChildren(
    thumbnail
      ? element("img", { className: "thumbnail", src: thumbnail, alt: "" })
      : element("span", { className: "thumbnail" }, icon("image")),
  );
}

function paintCell(grid, cell, place) {
  const content = grid.cell(place);
  const { product, field, edit, isInherited } = content;

  cell.dataset.code = field.code;
  cell.ariaReadOnly = !isEditable(field, product);
  cell.ariaInvalid = Boolean(edit?.error || edit?.refusal);
  cell.classList.toggle("is-edited", Boolean(edit));
  cell.classList.toggle("is-inherited", isInherited && !edit);
  cell.classList.toggle("is-foreign", !appliesTo(field, product));
  cell.replaceChildren(...[cellContent(grid, content)].flat());
  cell.title = remarkOn(content) || (field.kind.endsWith("text") ? cell.textContent : "");
}

function cellContent(grid, { product, field, edit, value }) {
  const text = (words) => element("span", { className: "text-truncate" }, words);
  if (edit?.error) return [icon("exclamation-circle"), text(edit.text)];
  if (!appliesTo(field, product)) return [];

  const shown = showValue(field, value, stores.get(grid.listing.view.store).currency);
  switch (field.code) {
    case "sku": {
      const href = productPage(product.sku, grid.listing.view.store);
      return element("a", { className: "text-truncate", href, tabIndex: -1 }, product.sku);
    }
    case "publication":
      return [stateBadge(product.publication), text(reasonsOf(product))];
    case "completeness":
      return [element("progress", { max: 100, value, ariaHidden: "true" }), shown];
    default:
      return field.kind === "boolean" ? toggle(field, value, shown) : text(shown);
  }
}

function toggle(field, value, shown) {
  const className = `toggle ${value === switchValues(field).on ? "is-on" : ""}`;
  return element("span", { className }, element("span", { className: "visually-hidden" }, shown));
}
