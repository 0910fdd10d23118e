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
  fixed_taxes: _("Fixed product taxes"),
  custom_options: _("Custom options"),
  bundle: _("Bundle options"),
  download_links: _("Download links"),
  download_samples: _("Download samples"),
  sources: _("Stock by source"),
  status: _("Status"),
  "links.related": _("Related products"),
  "links.upsell": _("Up-sells"),
  "links.crosssell": _("Cross-sells"),
  "links.associated": _("Grouped products"),
};

export function fieldName({ field, store = "admin" }) {
  const [, usesConfig, code] = /^(?:stock\.)?(use_config_)?(.*)$/s.exec(field);
  const label = PART_NAMES[code] ?? PART_NAMES[`links.${code}`] ?? fields.get(code)?.label ?? code;
  const name = usesConfig ? `${label} (${_("as set for the shop")})` : label;
  return store === "admin" ? name : `${name} (${stores.get(store)?.name ?? store})`;
}

/** Tell whether a difference's field, such as `stock.qty` or `sources`, holds one of the grid's. */
export function namesField(name, code) {
  if (name === "sources") return Boolean(fields.get(code)?.source);
  return name.replace(/^stock\.(use_config_)?/, "") === code;
}

export function sideText({ field: code, store = "admin" }, value = null) {
  if (value === null || value === "") return "—";

  const field = fields.get(code.replace("stock.", ""));
  if ([...NUMBER_KINDS, "date"].includes(field?.kind)) {
    return showValue(field, value, stores.get(store)?.currency);
  }
  if (/^stock\.(is_|use_config_|manage_)/.test(code)) return value ? _("Yes") : _("No");
  if (code === "status") return value === "Disabled" ? _("Disabled") : _("Enabled");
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
