// The bulk actions that wait for their time.

import { _, api, confirmAction, formatMoment, ngettext, toast } from "/static/scripts/shell.js";
import { productCount } from "./bulk-action.js";
import { byId, element, icon } from "./dom.js";
import { canWrite, fields, stores } from "./layout.js";
import { showValue } from "./values.js";

export async function showScheduled() {
  const actions = await api("GET", "/api/bulk-actions/scheduled");
  const place = byId("scheduled");
  place.hidden = actions.length === 0;
  if (!actions.length) return;

  const heading = ngettext(
    "%(num)s scheduled bulk action, at %(moment)s",
    "%(num)s scheduled bulk actions, the next at %(moment)s",
    actions.length,
    { moment: formatMoment(actions[0].run_at) },
  );
  place.querySelector("summary").replaceChildren(icon("clock"), ` ${heading}`);
  place.querySelector("ul").replaceChildren(...actions.map(entry));
}

function entry({ job_id, title, actor, run_at, count, action }) {
  const { store = "admin" } = action;
  const facts = [
    valueOf(action),
    store !== "admin" && stores.get(store)?.name,
    productCount(count),
    actor,
  ];

  async function cancel() {
    const question = _("Cancel “%(name)s”, scheduled for %(moment)s?", {
      name: title,
      moment: formatMoment(run_at),
    });
    if (!(await confirmAction(question, _("Cancel the action")))) return;
    await api("POST", `/api/jobs/${job_id}/cancel`).then(showScheduled, (error) =>
      toast(error.message, "bad"),
    );
  }

  return element(
    "li",
    { className: "list-group-item" },
    element("time", { dateTime: run_at }, formatMoment(run_at)),
    element("a", { href: `/jobs/${job_id}` }, title),
    element(
      "span",
      { className: "text-secondary text-truncate me-auto" },
      facts.filter(Boolean).join(" · "),
    ),
    canWrite &&
      element("button", { className: "btn btn-sm btn-secondary", onclick: cancel }, _("Cancel")),
  );
}

/** The other operations have their value in their title, or none. */
function valueOf({ operation, field, value }) {
  if (operation === "start_sale") return `${String(value).replace("%", "")} %`;

  const list = { category: "category_ids", website: "website_ids" }[operation.split("_")[1]];
  const known = fields.get(operation === "set" ? field : list);
  if (!known) return null;
  return known.kind === "multiselect" ? showValue(known, [value].flat()) : showValue(known, value);
}
