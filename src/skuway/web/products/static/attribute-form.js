// A product's attributes, by the groups of its attribute set, and its stock.

import { _ } from "/static/scripts/shell.js";
import { byId, element, panel, showRefusal } from "./dom.js";
import { createInput } from "./inputs.js";
import { appliesTo, attributeSets, canWrite, fields, stores } from "./layout.js";
import { isSameValue } from "./values.js";

// Magento's order buries the fields that people change most.
const FIRST = ["name", "price", "status", "visibility"];
const SCOPES = {
  global: _("All store views"),
  website: _("This website"),
  store: _("This store view"),
};

export function attributeForm(draft) {
  const { product } = draft;
  const groups = (attributeSets.get(product.attribute_set_id)?.groups ?? []).map(
    ({ name, attributes }) => {
      const codes = new Set([...FIRST.filter((code) => attributes.includes(code)), ...attributes]);
      const known = [...codes].map((code) => fields.get(code));
      return {
        name,
        shown: known.filter(
          (field) => field?.is_attribute && !field.stock_column && appliesTo(field, product),
        ),
      };
    },
  );

  const stock = [...fields.values()].filter((one) => one.stock_column && appliesTo(one, product));
  const isCount = ({ stock_column }) => ["qty", "is_in_stock"].includes(stock_column);
  groups.splice(1, 0, {
    name: _("Stock"),
    shown: [...stock.filter(isCount), ...stock.filter((field) => !isCount(field))],
  });

  return groups
    .filter(({ shown }) => shown.length)
    .map(({ name, shown }) =>
      panel(
        name,
        element(
          "div",
          { className: "field-grid" },
          shown.map((field) => fieldRow(draft, field)),
        ),
      ),
    );
}

/** Show what is wrong under a field. Tell whether the form has that field. */
export function markField(code, message) {
  const place = byId(`fault-${code}`);
  if (!place) return false;

  showRefusal(place, message);
  byId(`field-${code}`).classList.toggle("is-invalid", Boolean(message));
  return true;
}

function fieldRow(draft, field) {
  const { product, store } = draft;
  const { code } = field;
  const saved = product.values[code] ?? null;
  const isLocal = store !== "admin" && field.scope !== "global";
  const isInherited = product.inherited.includes(code);

  const label = element(
    "label",
    { className: "form-label", htmlFor: `field-${code}` },
    field.label,
  );
  const remarks = [
    field.kind === "price" && stores.get(store).currency,
    store !== "admin" && SCOPES[field.scope],
  ];
  const scope = element("small", {}, remarks.filter(Boolean).join(" · "));
  const fault = element("div", {
    id: `fault-${code}`,
    className: "form-text text-danger",
    hidden: true,
  });
  const note = element("div", { className: "form-text" });
  const row = element("div", { className: `field is-${field.kind} field-${code}` });
  let input;

  function draw(value) {
    const required = field.required && !isLocal;
    input = createInput({ ...field, required }, value, {
      id: `field-${code}`,
      disabled: !canWrite,
    });
    input.control.setAttribute("aria-describedby", fault.id);
    row.replaceChildren(
      element("div", { className: "field-head" }, label, scope),
      input.control,
      fault,
      note,
    );
    showOrigin();
  }

  function take(reading) {
    const isUnchanged =
      !reading.error &&
      (isSameValue(reading.value, saved) || (reading.value === null && isInherited));
    draft.setValue(code, isUnchanged ? null : reading);
    row.classList.toggle("is-edited", !isUnchanged);
  }

  function useDefault() {
    take({ value: null });
    draw(product.defaults[code] ?? null);
    input.control.focus();
  }

  function showOrigin() {
    const hasOwn = draft.values.has(code) ? draft.values.get(code).value !== null : !isInherited;
    const back = element("button", {
      type: "button",
      className: "link-button",
      onclick: useDefault,
    });
    back.append(_("Use the default value"));

    input.control.classList.toggle("is-blank", input.control.value === "");
    row.classList.toggle("is-inherited", isLocal && !hasOwn);
    note.hidden = !isLocal || !hasOwn || !canWrite;
    note.replaceChildren(back);
  }

  row.oninput = () => {
    take(input.read());
    markField(code, "");
    showOrigin();
  };
  // Half a number is no mistake yet, so the message waits until the field is left.
  row.onchange = () => markField(code, draft.values.get(code)?.error);

  draw(saved);
  return row;
}
