// Numbers and dates as people type or paste them. Each reader returns every meaning that a text
// could have: none when it is no number or date, two when it would be a guess.

const CLOCK = /(?:,? |T)(\d{1,2})[:h](\d{2})(?::(\d{2}))?$/;
const YEAR_FIRST = /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})$/;
const YEAR_LAST = /^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})$/;

/**
 * `spelling` holds the server's own patterns, so a text means here what it means in a file.
 * `marks` are the signs and codes that may stand beside the number, in lower case.
 */
export function numbersIn(text, language, spelling, { isPrice = false, marks = [] } = {}) {
  const bare = withoutMark(text.trim().toLowerCase(), marks)
    .replace(new RegExp(spelling.no_cents), "")
    .replace("−", "-")
    .replace(new RegExp(spelling.space_between_thousands, "g"), "");
  const fits = (pattern) => new RegExp(`^(?:${pattern})$`).test(bare);
  const dot = fits(spelling.with_dot) ? Number(bare.replaceAll(",", "")) : null;
  const comma = fits(spelling.with_comma)
    ? Number(bare.replaceAll(".", "").replace(",", "."))
    : null;

  const readings = [...new Set([dot, comma])].filter((number) => number !== null);
  if (readings.length < 2) return readings;

  // "1,299" and "1.299" are read by the page's language only where that is safe: a price has
  // seldom three decimals, and French groups thousands by spaces.
  const native = language === "fr" ? comma : dot;
  const isDecimal = bare.includes(language === "fr" ? "," : ".");
  return (isDecimal ? !isPrice : language !== "fr") ? [native] : readings;
}

function withoutMark(text, marks) {
  const isMark = (written) => marks.includes(written?.trim().replace(/\.$/, ""));
  const [, sign, before, rest] = /^([+−-]?)([^\d+−-]+)(.+)/s.exec(text) ?? [];
  const [, start, after] = /^(.*\d[.,]?[-–]?)(\D+)$/s.exec(text) ?? [];

  if (isMark(before)) return sign + rest;
  return isMark(after) ? start : text;
}

/** Return ISO dates, with their time of day if the text has one. */
export function datesIn(text, language) {
  const clock = CLOCK.exec(text.trim());
  const day = text.trim().replace(CLOCK, "");
  const time = clock ? ` ${pad(clock[1])}:${clock[2]}:${clock[3] ?? "00"}` : "";

  const dates = candidates(day, language).map((parts) => parts.map(pad).join("-") + time);
  return [...new Set(dates)].filter(exists);
}

function candidates(day, language) {
  const yearFirst = YEAR_FIRST.exec(day);
  if (yearFirst) return [yearFirst.slice(1)];

  const [, first, second, digits] = YEAR_LAST.exec(day) ?? [];
  if (!digits) return [];

  const year = digits.padStart(4, "20");
  const dayFirst = [year, second, first];
  return language === "fr" ? [dayFirst] : [dayFirst, [year, first, second]];
}

function exists(iso) {
  const written = iso.length > 10 ? iso.replace(" ", "T") : `${iso}T00:00:00`;
  return new Date(`${written}Z`).toJSON()?.startsWith(written) ?? false;
}

function pad(digits) {
  return digits.padStart(2, "0");
}
