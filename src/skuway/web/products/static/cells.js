// The grid's columns, and what their cells look like.

import { _ } from "/static/scripts/shell.js";
import { element, icon } from "./dom.js";
import { appliesTo, isEditable, priceStore, productPage, viewsSharing } from "./layout.js";
import { reasonsOf, stateBadge } from "./publication.js";
import { NUMBER_KINDS, showValue, switchValues } from "./values.js";

const SIZES = {
  sku: { width: 132, frozen: true },
  name: { minWidth: 200, maxWidth: 520, widthGrow: 1 },
  publication: { minWidth: 170, widthGrow: 1 },
  status: { width: 84 },
  qty: { width: 92 },
  completeness: { width: 116 },
  updated_at: { width: 128 },
};
const SIZES_BY_KIND = {
  price: { width: 108 },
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
      ...sizeOf(field),
      cssClass: isFigure(field) ? "number" : `is-${field.kind}`,
      title: columnTitle(field, grid.listing.view.sort, onSort),
      paint: (cell, row) => paintCell(grid, cell, { row, column }),
    })),
  ];
}

/** Return what there is to say about a cell, for its tooltip and the line under the grid. */
export function remarkOn({ product, field, store, edit, saved, isInherited }) {
  if (edit?.error) return edit.error;
  if (edit?.refusal) return edit.refusal;
  const views = viewsSharing(field, store)
    .map(({ name }) => name)
    .join(", ");
  const shared = views && ` ${_("This value is shared with %(views)s.", { views })}`;
  if (edit) {
    return (
      _("Not saved yet. It was: %(value)s", { value: showValue(field, saved) || "—" }) +
      (shared && ` ·${shared}`)
    );
  }
  if (field.code === "publication") return reasonsOf(product);
  if (!appliesTo(field, product))
    return _("This product’s attribute set or type does not have this attribute.");
  if (field.blank && saved === null) return field.blank;
  const origin = isInherited ? _("The default value. Type to give this store view its own.") : "";
  return (origin + shared).trim();
}

function sizeOf({ code, kind, store, source, stock_column }) {
  if (store) return kind.endsWith("text") ? SIZES_BY_KIND.long_text : { width: 170 };
  const hasLongLabel = source || (stock_column && !["qty", "is_in_stock"].includes(code));
  return hasLongLabel ? { width: 170 } : (SIZES[code] ?? SIZES_BY_KIND[kind] ?? { minWidth: 150 });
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

  const shown = showValue(field, value, priceStore(field).currency);
  switch (field.code) {
    case "sku": {
      const href = productPage(product.sku, grid.listing.view.store);
      return element("a", { className: "text-truncate", href, tabIndex: -1 }, product.sku);
    }
    case "publication":
      return [stateBadge(product), text(reasonsOf(product))];
    case "completeness":
      return [element("progress", { max: 100, value, ariaHidden: "true" }), shown];
    default:
      if (value === null && (field.blank || field.source)) return [];
      return field.kind === "boolean" && field.is_attribute
        ? toggle(field, value, shown)
        : text(shown);
  }
}

function toggle(field, value, shown) {
  const className = `toggle ${value === switchValues(field).on ? "is-on" : ""}`;
  return element("span", { className }, element("span", { className: "visually-hidden" }, shown));
}
