// A product's versions, with what each changed, and going back to one.

import {
  _,
  api,
  confirmAction,
  formatMoment,
  ngettext,
  toast,
  toastOnNextPage,
} from "/static/scripts/shell.js";
import { askAboutConflicts } from "./conflicts.js";
import { differenceLine } from "./differences.js";
import { element } from "./dom.js";
import { canWrite, skuInPath } from "./layout.js";

const PAGE = 20;
const UNFOLDED_DIFFERENCES = 4;

export const KINDS = {
  file: _("Supplier file"),
  edit: _("Edited by hand"),
  bulk_action: _("Bulk action"),
  restore: _("Restored version"),
  undo: _("Undone job"),
  pull: _("Read from the shop"),
  drift: _("Drift settled"),
  resend: _("Sent again"),
  shop: _("Changed in Magento"),
  import: _("Imported straight into the shop"),
  not_taken: _("The shop kept its own value"),
};

export async function showHistory(place, sku) {
  const url = `/api/product-history/${skuInPath(sku)}`;
  const list = element("ol", { className: "list-group list-group-flush versions" });
  const older = element("button", { className: "btn btn-secondary" }, _("Show older versions"));

  let seen;

  async function load(below) {
    const { versions } = await api(
      "GET",
      `${url}?${new URLSearchParams({ limit: PAGE, ...(below && { below }) })}`,
    );
    seen ??= versions[0]?.version;
    list.append(...versions.map((version) => entry(version, seen, url)));

    older.hidden = versions.length < PAGE || versions.at(-1).version === 1;
    older.onclick = () =>
      load(versions.at(-1).version).catch((error) => toast(error.message, "bad"));
  }

  await load();
  place.replaceChildren(element("div", { className: "card panel" }, list), older);
}

function entry(version, seen, url) {
  const isCurrent = version.version === seen;
  const { kind, who, at, job_id, origin, result } = version;
  const what = { created: _("Creation"), deleted: _("Deletion") }[result];
  const source = origin?.file ?? _("Job %(id)s", { id: job_id });
  const canRestore = canWrite && !isCurrent && result !== "deleted";
  const onclick = () => restore(version, seen, url);

  const title = element(
    "div",
    {},
    element("strong", {}, _("Version %(version)s", version)),
    ` · ${[what, KINDS[kind]].filter(Boolean).join(" · ")}`,
    element(
      "small",
      {},
      `${who} · ${formatMoment(at)}`,
      job_id ? [" · ", element("a", { href: `/jobs/${job_id}` }, source)] : null,
    ),
  );
  return element(
    "li",
    { className: "list-group-item" },
    element(
      "div",
      { className: "version-head" },
      title,
      isCurrent && element("span", { className: "text-secondary" }, _("Current")),
      canRestore &&
        element("button", { className: "btn btn-sm btn-secondary", onclick }, _("Restore")),
    ),
    differences(version),
  );
}

function differences({ differences: changed }) {
  const lines = changed.map(differenceLine);
  if (lines.length <= UNFOLDED_DIFFERENCES) return lines;

  const summary = element("summary", {}, ngettext("%(num)s field", "%(num)s fields", lines.length));
  return element("details", {}, summary, lines);
}

async function restore({ version }, seen, url) {
  const question = _(
    "Go back to version %(version)s? It becomes a new version, and goes to the shop.",
    { version },
  );
  if (!(await confirmAction(question, _("Restore")))) return;

  const body = { version, base_version: seen, keep: [] };
  for (;;) {
    const refusal = await api("POST", url, body).then(
      () => null,
      (error) => error,
    );
    if (!refusal) break;

    const { conflicts } = refusal.reply;
    if (!conflicts) return toast(refusal.message, "bad");
    const theirs = await askAboutConflicts(conflicts, _("Version %(version)s", { version }));
    if (!theirs) return;
    body.base_version = conflicts[0].version;
    body.keep.push(...theirs.map(({ field, store }) => ({ field, store })));
  }
  toastOnNextPage(_("Version %(version)s is restored.", { version }));
  location.reload();
}
