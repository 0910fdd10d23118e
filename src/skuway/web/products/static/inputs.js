// An input that fits a field's type, for cells, filters, bulk actions and the product form.

import { _, language } from "/static/scripts/shell.js";
import { element } from "./dom.js";
import { NUMBER_KINDS, fold, switchValues, tryReading, valueText } from "./values.js";

const SEARCHABLE_FROM = 9;

/**
 * Return `{control, read}`. `read()` gives `{value}`, or `{text, error}` for what cannot be read.
 * `properties` go on the control, and name it by `id` or `ariaLabel`.
 */
export function createInput(field, value, properties = {}) {
  switch (field.kind) {
    case "boolean": {
      const { on, off } = switchValues(field);
      const options = [on, off].map((choice) => ({
        value: choice,
        label: valueText(field, choice),
      }));
      return selectInput({ ...field, options }, value, properties);
    }
    case "select":
      return selectInput(field, value, properties);
    case "multiselect":
      return checklist(field, value ?? [], properties);
    case "long_text":
      return textInput("textarea", field, value, { rows: 4, ...properties });
    case "date":
    case "moment":
      return dateInput(field, value, { type: "date", ...properties });
    case "datetime":
      return dateInput(field, value, { type: "datetime-local", step: 1, ...properties });
    default: {
      const inputMode = NUMBER_KINDS.includes(field.kind) ? "decimal" : "text";
      return textInput("input", field, value, { inputMode, autocomplete: "off", ...properties });
    }
  }
}

/** Return the options of a list in which a field is chosen. */
export function fieldOptions(fields) {
  return byLabel(fields).map(({ label, code }) => new Option(label, code));
}

export function byLabel(fields) {
  return fields.toSorted((one, other) => one.label.localeCompare(other.label, language));
}

function textInput(tag, field, value, properties) {
  const text = valueText(field, value);
  const control = element(tag, {
    className: "form-control",
    placeholder: field.blank ?? "",
    ...properties,
    value: text,
  });

  // The browser respells line breaks, which is no edit.
  const untouched = control.value;
  const read = () =>
    control.value === untouched && text ? { value } : tryReading(field, control.value);
  return { control, read };
}

function dateInput(field, value, properties) {
  const written = properties.type === "date" ? value?.slice(0, 10) : value?.slice(0, 19);
  const control = element("input", {
    className: "form-control",
    ...properties,
    value: written ?? "",
  });

  const read = () =>
    control.validity.badInput
      ? { text: "", error: _("The date is not complete.") }
      : tryReading(field, control.value);
  return { control, read };
}

function selectInput(field, value, properties) {
  const blank =
    field.required && value !== null ? [] : [{ value: null, label: field.blank ?? "—" }];
  const options = [...blank, ...field.options];
  const control = element(
    "select",
    { className: "form-select", ...properties },
    options.map(
      (option) => new Option(option.label, option.value ?? "", false, option.value === value),
    ),
  );

  const read = () => {
    const chosen = options[control.selectedIndex]?.value ?? null;
    return chosen === null ? tryReading(field, "") : { value: chosen };
  };
  return { control, read };
}

function checklist(field, values, { disabled = false, ...properties }) {
  const choices = field.options.map((option) => {
    const checked = values.includes(option.value);
    const box = element("input", {
      type: "checkbox",
      className: "form-check-input",
      checked,
      disabled,
    });
    return { option, box, label: element("label", {}, box, option.label) };
  });

  const search = element("input", {
    type: "search",
    className: "form-control form-control-sm",
    placeholder: _("Find…"),
    ariaLabel: _("Find…"),
    oninput() {
      for (const { option, label } of choices) {
        label.hidden = !fold(option.label).includes(fold(search.value));
      }
    },
  });
  const control = element(
    "div",
    { className: "checklist", role: "group", ariaLabel: field.label, ...properties },
    choices.length >= SEARCHABLE_FROM && search,
    element(
      "div",
      {},
      choices.map(({ label }) => label),
    ),
  );

  const read = () => {
    const chosen = choices.filter(({ box }) => box.checked).map(({ option }) => option.value);
    return chosen.length ? { value: chosen } : tryReading(field, "");
  };
  return { control, read };
}
