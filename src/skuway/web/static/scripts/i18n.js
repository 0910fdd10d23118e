// Text, numbers and times in the page's language.

import catalogs from "/translations.js";

export const language = document.documentElement.lang;

// The page's own feature has the last word.
const own = catalogs[document.documentElement.dataset.feature];
const catalog = Object.assign(Object.create(null), ...Object.values(catalogs), own);
const plurals = new Intl.PluralRules(language);

/** Translates a text and fills its %(name)s placeholders. */
export function _(text, values = {}) {
  return fill(catalog[text] ?? text, values);
}

/** Translates a text that depends on a count, which fills %(num)s. */
export function ngettext(singular, plural, count, values = {}) {
  const forms = catalog[singular] ?? [singular, plural];
  const form = forms[plurals.select(count) === "one" ? 0 : 1];
  return fill(form, { num: formatNumber(count), ...values });
}

export function formatNumber(number, options) {
  return new Intl.NumberFormat(language, options).format(number);
}

/** A moment in the browser's time zone. The year is left out while it is this one. */
export function formatMoment(moment) {
  const date = new Date(moment);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const time = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  return date.toLocaleString(language, { year, month: "short", day: "numeric", ...time });
}

function fill(text, values) {
  return text.replace(/%%|%\((\w+)\)[sd]/g, (_match, name) => (name ? values[name] : "%"));
}
