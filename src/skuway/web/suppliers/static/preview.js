// The first rows of the sample, as the products that they would become.

import { _ } from "/static/scripts/shell.js";
import { byId, element, icon } from "/static/products/dom.js";

const LEADING = ["price", "cost", "stock.qty"];
const MOST_VALUES = 8;
/** The heading of a new product says these. */
const IMPLIED = ["name", "status"];

export function showPreview({ rows, problems }) {
  byId("no-sample").hidden = true;
  delete byId("preview").dataset.outdated;
  byId("preview-rows").replaceChildren(...rows.map(entry));

  const notices = problems.map((one) => notice(sentence(one), one.warning ? "warn" : "bad"));
  if (!rows.length) notices.push(notice(_("The filter passes over every row."), "warn"));
  byId("preview-problems").replaceChildren(...notices);
}

/** The rows stay, so that the page does not jump while a formula is half typed. */
export function showPreviewFailure(message) {
  byId("no-sample").hidden = true;
  byId("preview").dataset.outdated = "";
  byId("preview-problems").replaceChildren(notice(message, "bad"));
}

function entry(row) {
  const [label, tone] = verdict(row);
  const place = row.origin?.unit === "item" ? _("Item %(row)s", row.origin) : _("Row %(row)s", row.origin);
  const reasons = row.why_not_for_sale.join(", ");
  return element(
    "li",
    { className: "list-group-item" },
    element(
      "div",
      { className: "preview-head" },
      element(
        "div",
        {},
        element("strong", {}, row.name || row.sku),
        element("small", {}, [row.name && row.sku, place].filter(Boolean).join(" · ")),
      ),
      element("span", { className: `state tone-${tone}` }, label),
    ),
    row.values.length > 0 && element("div", { className: "preview-values" }, values(row)),
    reasons && remark(_("Not for sale: %(reasons)s", { reasons }), "warn"),
    row.problems.map((one) => remark(sentence(one), one.warning ? "warn" : "bad")),
  );
}

function verdict({ status, result }) {
  if (status === null) return [_("Passed over"), "idle"];
  if (status === "refused") return [_("Refused"), "bad"];
  if (status === "waiting") return [_("Waits for a mapping"), "warn"];
  if (status === "held") return [_("Held"), "warn"];
  if (result === "created") return [_("New product"), "good"];
  return result === "updated" ? [_("Found, and changes"), "busy"] : [_("Found, no change"), "idle"];
}

function values(row) {
  const rank = ({ field }) => (LEADING.includes(field) ? LEADING.indexOf(field) : LEADING.length);
  const listed = row.values
    .filter(({ field }) => row.result !== "created" || !IMPLIED.includes(field))
    .toSorted((one, other) => rank(one) - rank(other));

  const shown = listed.slice(0, MOST_VALUES).map(({ label, before, after }) =>
    element(
      "span",
      {},
      `${label} `,
      before !== null && before !== after && [element("del", { className: "before" }, before), " → "],
      element("ins", { className: "after" }, after ?? "—"),
    ),
  );
  const more = listed.slice(MOST_VALUES).map(({ label }) => label).join(", ");
  return [...shown, more && element("span", {}, `+ ${more}`)];
}

function sentence({ field, cause, remedy }) {
  return [field && `${field} —`, cause, remedy].filter(Boolean).join(" ");
}

function remark(text, tone) {
  return element("p", { className: `preview-problem tone-${tone}` }, text);
}

function notice(text, tone) {
  const sign = icon(tone === "bad" ? "exclamation-octagon" : "exclamation-triangle");
  return element("div", { className: `notice tone-${tone}` }, sign, element("div", {}, text));
}
