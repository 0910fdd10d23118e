// Sending the edited cells, and learning what became of each row.

import { _, api, ngettext, toast } from "/static/scripts/shell.js";
import { askAboutConflicts } from "./conflicts.js";
import { namesField } from "./differences.js";
import { followJob } from "./jobs.js";
import { toRows } from "./pending.js";
import { describeProblem } from "./publication.js";

const ROUTE = "/api/bulk-update-products-excel";
const WARNINGS_SHOWN = 3;

/**
 * Save the grid's edits. An edit stays pending until the catalog holds it, so nothing typed is
 * lost to a refusal, a conflict or a lost connection. `onWait` gets the job while it runs.
 */
export async function save(grid, onWait) {
  const edits = grid.pending.all();
  const unreadable = new Set(edits.filter(({ error }) => error).map(({ sku }) => sku));
  const sent = edits.filter(({ sku }) => !unreadable.has(sku));
  const kept = edits.filter(({ sku }) => unreadable.has(sku));

  const result = sent.length ? await send(grid, sent, onWait) : { problems: [], conflicts: [] };
  const refused = refusedEdits(sent, result);
  grid.pending.reset([...kept, ...refused]);

  const inConflict = new Set(result.conflicts.map(({ sku }) => sku));
  const toCorrect = countProducts([...kept, ...refused]) - inConflict.size;
  announce(countProducts(sent) - countProducts(refused), toCorrect);
  warnOf(result.problems);

  if (inConflict.size) await resolve(grid, result.conflicts, onWait);
}

async function send(grid, edits, onWait) {
  grid.setSaving(true);
  try {
    const { job_id } = await api("POST", ROUTE, { products: toRows(edits) });
    const result = await followJob(`${ROUTE}/${job_id}`, onWait);

    await grid.listing.refresh([...new Set(edits.map(({ sku }) => sku))]);
    if (result.state === "finished") return result;
    throw new Error(_("The save did not finish: %(reason)s Your changes are still here.", result));
  } finally {
    grid.setSaving(false);
  }
}

/** A product is saved whole or not at all, so all of a refused product's edits come back. */
function refusedEdits(edits, { problems }) {
  const bySku = Map.groupBy(
    problems.filter(({ warning }) => !warning),
    ({ sku }) => sku,
  );

  return edits
    .filter(({ sku }) => bySku.has(sku))
    .map((edit) => {
      const own = bySku
        .get(edit.sku)
        .find(({ field }) => !field || field.split("@")[0] === edit.code);
      return { ...edit, refusal: own && `${own.cause} ${own.remedy ?? ""}` };
    });
}

async function resolve(grid, conflicts, onWait) {
  // A website's value is in conflict in each of its store views: ask about the edited one.
  const isEdited = (conflict) => grid.pending.all().some((edit) => isAbout(conflict, edit));
  const dropped = await askAboutConflicts(conflicts.filter(isEdited));
  if (!dropped) return;

  const versions = new Map(conflicts.map(({ sku, version }) => [sku, version]));
  const isDropped = (edit) => dropped.some((conflict) => isAbout(conflict, edit));
  const rebased = (edit) =>
    versions.has(edit.sku)
      ? { ...edit, version: versions.get(edit.sku), refusal: undefined }
      : edit;

  grid.pending.reset(
    grid.pending
      .all()
      .filter((edit) => !isDropped(edit))
      .map(rebased),
  );
  if (grid.pending.all().some(({ sku }) => versions.has(sku))) await save(grid, onWait);
}

function isAbout({ sku, store, field }, edit) {
  return sku === edit.sku && store === edit.store && namesField(field, edit.code);
}

function announce(saved, toCorrect) {
  if (saved) toast(ngettext("%(num)s product saved.", "%(num)s products saved.", saved));
  if (toCorrect > 0) {
    toast(
      ngettext(
        "%(num)s product was not saved. Correct its red cells, then save again.",
        "%(num)s products were not saved. Correct their red cells, then save again.",
        toCorrect,
      ),
      "warn",
    );
  }
}

/** The cells have said already that a website's views share a value. */
function warnOf(problems) {
  const warnings = problems.filter(
    ({ warning, code }) => warning && code !== "changes_other_views",
  );
  for (const problem of warnings.slice(0, WARNINGS_SHOWN)) {
    toast(`${problem.sku} · ${describeProblem(problem)}`, "warn");
  }
}

function countProducts(edits) {
  return new Set(edits.map(({ sku }) => sku)).size;
}
