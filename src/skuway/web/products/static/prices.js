// A product's tier prices and fixed product taxes.

import { _ } from "/static/scripts/shell.js";
import { PART_NAMES } from "./differences.js";
import { element, panel } from "./dom.js";
import { customerGroups, fields, fixedTaxes, isInSet } from "./layout.js";
import { editablePart, tableEditor } from "./list-editor.js";

const WEBSITE = {
  key: "website",
  label: _("Website"),
  kind: "select",
  options: fields.get("website_ids").options,
  none: 0,
  blank: _("All websites"),
};

export function pricesForm(draft) {
  const { product } = draft;
  const taxes = fixedTaxes.filter(({ value }) => isInSet(value, product.attribute_set_id));
  return [panel(PART_NAMES.tier_prices, tierPrices(draft)), ...taxPanels(draft, taxes)];
}

function tierPrices(draft) {
  const { type_id } = draft.product;
  if (["configurable", "grouped"].includes(type_id)) {
    const advice = _("This product takes its prices from its children. Give them tier prices.");
    return element("p", { className: "text-secondary mb-0" }, advice);
  }

  const columns = [
    { key: "quantity", label: _("From quantity"), kind: "number", required: true },
    {
      key: "group",
      label: _("Customer group"),
      kind: "select",
      options: customerGroups,
      blank: _("All groups"),
    },
    fields.get("price").scope !== "global" && WEBSITE,
    { key: "price", label: _("Unit price"), kind: "price" },
    { key: "percent", label: _("Or discount, %%"), kind: "percent" },
  ];
  return tableEditor({
    ...editablePart(draft, "tier_prices"),
    columns: columns.filter(Boolean),
    label: PART_NAMES.tier_prices,
    addLabel: _("Add a tier price"),
    blank: () => ({ quantity: null }),
  });
}

function taxPanels(draft, taxes) {
  const ratesByCode = new Map(
    structuredClone(draft.part("fixed_taxes")).map(({ attribute, rates }) => [attribute, rates]),
  );
  const onChange = () => {
    const listed = [...ratesByCode].map(([attribute, rates]) => ({ attribute, rates }));
    draft.setPart("fixed_taxes", structuredClone(listed.filter(({ rates }) => rates.length)));
  };

  const countries = fields.get("country_of_manufacture")?.options ?? [];
  const columns = [
    {
      key: "country",
      label: _("Country"),
      kind: countries.length ? "select" : "text",
      options: countries,
      required: true,
    },
    { key: "region", label: _("Region code"), kind: "text", none: 0, blank: _("All regions") },
    WEBSITE,
    { key: "amount", label: _("Amount"), kind: "price", required: true },
  ];

  return taxes.map(({ value: code, label }) => {
    if (!ratesByCode.has(code)) ratesByCode.set(code, []);
    const rows = ratesByCode.get(code);
    const blank = () => ({ country: rows.at(-1)?.country ?? null, amount: null });
    const addLabel = _("Add an amount");
    return panel(label, tableEditor({ rows, columns, label, addLabel, blank, onChange }));
  });
}
