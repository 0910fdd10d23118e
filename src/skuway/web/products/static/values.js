// A field's value as text, and text as a field's value.

import { _, formatMoment, formatNumber, language } from "/static/scripts/shell.js";
import { numberSpelling, priceStore } from "./layout.js";
import { datesIn, numbersIn } from "./spelling.js";

const YES = ["1", "yes", "y", "true", "oui", "o", "vrai", "enabled", "active", "x"];
const NO = ["0", "2", "no", "n", "false", "non", "faux", "disabled", "desactive"];
const LONGEST_TEXT = 255;

/** An amount is money that may be negative. */
export const NUMBER_KINDS = ["price", "amount", "number", "integer", "percent"];

/** Text that is no value of its field. The message says what to write. */
export class UnreadableValue extends Error {}

/** Return the two values of a yes-or-no field. Magento's status is 1 or 2. */
export function switchValues(field) {
  return { on: 1, off: field.attribute === "status" ? 2 : 0 };
}

export function readValue(field, text) {
  if (text.trim() === "") {
    if (field.required) throw new UnreadableValue(_("This value is required."));
    return null;
  }
  if (NUMBER_KINDS.includes(field.kind)) return readNumber(field, text);

  switch (field.kind) {
    case "boolean":
      return readSwitch(field, text);
    case "select":
      return readOption(field, text);
    case "multiselect":
      return readOptions(field, text);
    case "date":
    case "datetime":
    case "moment":
      return readDate(field, text);
    case "long_text":
      return text;
    default:
      return readLine(text);
  }
}

/** Return `{value}`, or `{text, error}` if the text cannot be read. */
export function tryReading(field, text) {
  try {
    return { value: readValue(field, text) };
  } catch (error) {
    if (error instanceof UnreadableValue) return { text, error: error.message };
    throw error;
  }
}

/** Return a value as it is typed and copied: `readValue` reads it back the same. */
export function valueText(field, value) {
  if (value === null) return "";
  if (NUMBER_KINDS.includes(field.kind)) {
    const text = formatNumber(value, { useGrouping: false, maximumFractionDigits: 6 });
    return /[.,]\d{3}$/.test(text) ? `${text}0` : text;
  }

  switch (field.kind) {
    case "boolean":
      return value === switchValues(field).on ? _("Yes") : _("No");
    case "select":
      return optionLabel(field, value);
    case "multiselect":
      return value.map((member) => optionLabel(field, member)).join(" | ");
    default:
      return String(value);
  }
}

/** Return a value as it is shown. */
export function showValue(field, value, currency) {
  if (value === null) return "";

  switch (field.kind) {
    case "price": {
      const style = currency ? "currency" : "decimal";
      const digits = { minimumFractionDigits: 2, maximumFractionDigits: 6 };
      return formatNumber(value, { style, currency, currencyDisplay: "narrowSymbol", ...digits });
    }
    case "percent":
      return formatNumber(value / 100, { style: "percent" });
    case "date":
      return new Date(`${value.slice(0, 10)}T12:00`).toLocaleDateString(language, {
        dateStyle: "medium",
      });
    case "moment":
      return formatMoment(value);
    case "multiselect":
      return value.map((member) => optionLabel(field, member)).join(", ");
    case "number":
      return formatNumber(value, { maximumFractionDigits: 6 });
    default:
      return valueText(field, value);
  }
}

export function isSameValue(one, other) {
  const spell = (value) => JSON.stringify(Array.isArray(value) ? value.toSorted() : value);
  return spell(one) === spell(other);
}

/** Return text without letter case and accents, for matching what people type. */
export function fold(text) {
  return text
    .trim()
    .normalize("NFD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase();
}

function optionLabel(field, value) {
  return (
    field.options.find((option) => String(option.value) === String(value))?.label ?? `${value}`
  );
}

function readLine(text) {
  const line = text.trim().replace(/\s*\n\s*/g, " ");
  if ([...line].length <= LONGEST_TEXT) return line;
  throw new UnreadableValue(_("At most %(count)s characters fit here.", { count: LONGEST_TEXT }));
}

function readNumber(field, text) {
  const isPrice = field.kind === "price" || field.kind === "amount";
  const { currency, currency_marks } = priceStore(field);
  const marks = { price: currency_marks, amount: currency_marks, percent: ["%"] }[field.kind];
  const [number, other] = numbersIn(text, language, numberSpelling, { isPrice, marks });

  if (number === undefined && isPrice && /\d/.test(text)) {
    throw new UnreadableValue(
      _("“%(text)s” is not an amount in %(currency)s.", { text, currency }),
    );
  }
  if (number === undefined) throw new UnreadableValue(_("“%(text)s” is not a number.", { text }));
  if (other !== undefined) {
    const [one, another] = [number, other].map((reading) => valueText(field, reading));
    throw new UnreadableValue(
      _("“%(text)s” has two meanings. Write %(one)s or %(another)s.", { text, one, another }),
    );
  }
  if (field.kind === "price" && number < 0)
    throw new UnreadableValue(_("A price cannot be negative."));
  if (field.kind === "integer" && !Number.isInteger(number)) {
    throw new UnreadableValue(_("“%(text)s” is not a whole number.", { text }));
  }
  return number;
}

function readDate(field, text) {
  const [one, another] = datesIn(text, language);

  if (!one)
    throw new UnreadableValue(_("“%(text)s” is not a date. Write it like 2026-01-31.", { text }));
  if (another) {
    throw new UnreadableValue(
      _("“%(text)s” has two meanings. Write %(one)s or %(another)s.", { text, one, another }),
    );
  }
  return field.kind === "datetime" ? one : one.slice(0, 10);
}

function readSwitch(field, text) {
  if (YES.includes(fold(text))) return switchValues(field).on;
  if (NO.includes(fold(text))) return switchValues(field).off;
  throw new UnreadableValue(_("“%(text)s” is neither yes nor no.", { text }));
}

function findOption(field, text) {
  return (
    field.options.find(({ label }) => label === text.trim()) ??
    field.options.find(({ label }) => fold(label) === fold(text)) ??
    // A number could be a label that is missing, such as a size, so it is never taken for an id.
    field.options.find(({ value }) => Number.isNaN(Number(value)) && fold(value) === fold(text))
  );
}

function readOption(field, text) {
  const option = findOption(field, text);
  if (option) return option.value;
  throw new UnreadableValue(
    _("“%(text)s” is not one of the shop’s options.", { text: text.trim() }),
  );
}

function readOptions(field, text) {
  const separator = text.includes("|") || findOption(field, text) ? "|" : /[,;\n]/;
  const labels = text.split(separator).filter((label) => label.trim());
  return [...new Set(labels.map((label) => readOption(field, label)))];
}
