// The filters: a chip for each, and the form that adds one.

import { _ } from "/static/scripts/shell.js";
import { byId, element, iconButton, showRefusal } from "./dom.js";
import { createInput, fieldOptions } from "./inputs.js";
import { columnFields as fields } from "./layout.js";
import { NUMBER_KINDS, showValue, tryReading } from "./values.js";
import { splitFilter } from "./view.js";

export function setUpFilters(grid) {
  const form = byId("filter-form");
  const { field: fieldChoice, operator: operatorChoice } = form.elements;
  const refusal = form.querySelector("[role=alert]");
  let input;

  function showOperators() {
    const field = { ...fields.get(fieldChoice.value), required: false, blank: undefined };
    const options = Object.entries(operatorsOf(field)).map(
      ([sign, words]) => new Option(words, sign),
    );
    operatorChoice.replaceChildren(...options);

    const kind =
      { multiselect: "select", long_text: "text", datetime: "date" }[field.kind] ?? field.kind;
    input = createInput({ ...field, kind }, null, { id: "filter-value" });
    byId("filter-value").replaceWith(input.control);
    showValueInput();
  }

  function showValueInput() {
    input.control.parentElement.hidden = isAboutEmptiness(operatorChoice.value);
    showRefusal(refusal);
  }

  function add(event) {
    event.preventDefault();
    const operator = operatorChoice.value;
    const { value, error } = isAboutEmptiness(operator) ? { value: "" } : input.read();
    if (error || value === null) return showRefusal(refusal, error ?? _("Give a value."));

    const filter = fieldChoice.value + operator.replace("empty", "") + value;
    grid.change({ filters: [...new Set([...grid.view.filters, filter])] });
    bootstrap.Dropdown.getInstance(byId("add-filter")).hide();
    byId("add-filter").focus();
    showOperators();
  }

  fieldChoice.append(...fieldOptions([...fields.values()]));
  fieldChoice.value = "publication";
  fieldChoice.onchange = showOperators;
  operatorChoice.onchange = showValueInput;
  form.onsubmit = add;
  byId("add-filter").addEventListener("shown.bs.dropdown", () => fieldChoice.focus());
  showOperators();

  grid.addEventListener("view", () => {
    byId("filters").replaceChildren(...grid.view.filters.map((filter) => chip(grid, filter)));
  });
}

function isAboutEmptiness(operator) {
  return operator.endsWith("empty");
}

function operatorsOf(field) {
  const canBeEmpty =
    (field.is_attribute && field.code !== "is_in_stock") || field.kind === "multiselect";
  const emptiness = canBeEmpty ? { "=empty": _("is empty"), "!=empty": _("is not empty") } : {};
  const equality = { "=": _("is"), "!=": _("is not") };

  if (NUMBER_KINDS.includes(field.kind)) {
    return { ">=": _("is at least"), "<=": _("is at most"), ...equality, ...emptiness };
  }
  if (["date", "datetime", "moment"].includes(field.kind)) {
    return { ">=": _("is on or after"), "<=": _("is on or before"), "=": _("is"), ...emptiness };
  }
  if (field.code === "category_ids") {
    return {
      "~": _("is in or below"),
      "!~": _("is not in or below"),
      "=": _("includes"),
      "!=": _("does not include"),
      ...emptiness,
    };
  }
  if (field.kind === "multiselect") {
    return { "=": _("includes"), "!=": _("does not include"), ...emptiness };
  }
  const containing = { "~": _("contains"), "!~": _("does not contain") };
  return { ...(field.kind.endsWith("text") && containing), ...equality, ...emptiness };
}

function chip(grid, filter) {
  const remove = () => {
    grid.change({ filters: grid.view.filters.filter((other) => other !== filter) });
    byId("add-filter").focus();
  };
  const words = element("span", { className: "text-truncate" }, describe(filter));
  const label = _("Remove the filter: %(filter)s", { filter: words.textContent });
  return element("li", { className: "chip" }, words, iconButton("x", label, remove));
}

function describe(filter) {
  const { code, operator, value } = splitFilter(filter);
  const field = fields.get(code);
  const words = field && operatorsOf(field)[value ? operator : `${operator}empty`];
  if (!words) return filter;

  return [element("strong", {}, field.label), ` ${words} `, value && describeValue(field, value)];
}

function describeValue(field, text) {
  if (field.kind.endsWith("select")) {
    return showValue({ ...field, kind: "multiselect" }, text.split("|"));
  }
  if (["date", "datetime", "moment"].includes(field.kind)) return showValue({ kind: "date" }, text);

  if (field.kind === "boolean") {
    const { value, error } = tryReading(field, text);
    return error ? text : showValue(field, value);
  }
  return NUMBER_KINDS.includes(field.kind) && !Number.isNaN(Number(text))
    ? showValue(field, Number(text))
    : text;
}
