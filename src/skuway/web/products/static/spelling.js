// Numbers and dates as people type or paste them. Each reader returns every meaning that a text
// could have: none when it is no number or date, two when it would be a guess.

const CURRENCY = /^(?:[€$£]|[A-Z]{3}|kr\.?)\s*|\s*(?:[€$£]|[A-Z]{3}|kr\.?)$/g;
const SPACE_BETWEEN_THOUSANDS = /(?<=\d)[\s'’](?=\d{3}(?!\d))/g;
const WITH_DOT = /^[+-]?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|(?=\.\d))(?:\.\d*)?$/;
const WITH_COMMA = /^[+-]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+|(?=,\d))(?:,\d*)?$/;

const CLOCK = /(?:,? |T)(\d{1,2})[:h](\d{2})(?::(\d{2}))?$/;
const YEAR_FIRST = /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})$/;
const YEAR_LAST = /^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})$/;

export function numbersIn(text, language, { isPrice = false } = {}) {
  const bare = text
    .trim()
    .replace(CURRENCY, "")
    .replace(SPACE_BETWEEN_THOUSANDS, "")
    .replace("−", "-");
  const dot = WITH_DOT.test(bare) ? Number(bare.replaceAll(",", "")) : null;
  const comma = WITH_COMMA.test(bare) ? Number(bare.replaceAll(".", "").replace(",", ".")) : null;

  const readings = [...new Set([dot, comma])].filter((number) => number !== null);
  if (readings.length < 2) return readings;

  // "1,299" and "1.299" are read by the page's language only where that is safe: a price has
  // seldom three decimals, and French groups thousands by spaces.
  const native = language === "fr" ? comma : dot;
  const isDecimal = bare.includes(language === "fr" ? "," : ".");
  return (isDecimal ? !isPrice : language !== "fr") ? [native] : readings;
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
