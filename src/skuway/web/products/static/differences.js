// A field before and after, as the API gives it: an attribute by value, anything else in words.

import { element, icon } from "./dom.js";
import { fields, stores } from "./layout.js";
import { showValue } from "./values.js";

export function fieldName({ field, store, label }) {
  const name = fields.get(field)?.label ?? label ?? field;
  return store === "admin" ? name : `${name} (${stores.get(store)?.name ?? store})`;
}

export function sideText({ field, store }, value) {
  if (value === null || value === "") return "—";

  const known = fields.get(field);
  return known?.is_attribute ? showValue(known, value, stores.get(store)?.currency) : String(value);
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
