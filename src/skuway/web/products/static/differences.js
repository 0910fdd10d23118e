// A field before and after. The API gives numbers and dates as values, and the rest in words.

import { _ } from "/static/scripts/shell.js";
import { element, icon } from "./dom.js";
import { fields, stores } from "./layout.js";
import { NUMBER_KINDS, showValue } from "./values.js";

const LONGEST_SHOWN = 300;

export const PART_NAMES = {
  images: _("Images"),
  categories: _("Categories"),
  websites: _("Websites"),
  axes: _("Variants differ by"),
  variants: _("Variants"),
  tier_prices: _("Tier prices"),
  "stock.qty": _("Quantity"),
  "stock.is_in_stock": _("In stock"),
  "links.related": _("Related products"),
  "links.upsell": _("Up-sells"),
  "links.crosssell": _("Cross-sells"),
  "links.associated": _("Grouped products"),
};

export function fieldName({ field, store = "admin" }) {
  const name = fields.get(field)?.label ?? PART_NAMES[field] ?? field;
  return store === "admin" ? name : `${name} (${stores.get(store)?.name ?? store})`;
}

export function sideText({ field: code, store = "admin" }, value = null) {
  if (value === null || value === "") return "—";

  const field = fields.get(code);
  if ([...NUMBER_KINDS, "date"].includes(field?.kind)) {
    return showValue(field, value, stores.get(store)?.currency);
  }
  if (code === "stock.is_in_stock") return value ? _("Yes") : _("No");
  if (field?.kind === "boolean") return _(value);
  if (field?.kind === "select")
    return field.options.some(({ label }) => label === value) ? value : _(value);

  const text = String(value);
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

export function differenceLine(difference) {
  return element(
    "div",
    { className: "difference" },
    element("span", { className: "text-secondary" }, fieldName(difference)),
    element(
      "span",
      {},
      element("del", { className: "before" }, sideText(difference, difference.before)),
      icon("arrow-right"),
      element("ins", { className: "after" }, sideText(difference, difference.after)),
    ),
  );
}
