// The product page: this joins its parts, and saves them.

import { _, api, confirmAction, ngettext, toast } from "/static/scripts/shell.js";
import { attributeForm, markField } from "./attribute-form.js";
import { askAboutConflicts } from "./conflicts.js";
import { byId, showRefusal } from "./dom.js";
import { Draft } from "./draft.js";
import { galleryForm } from "./gallery.js";
import { showHistory } from "./history.js";
import { canWrite, fields, productPage, skuInPath, storeFor, stores } from "./layout.js";
import { optionsForm } from "./options.js";
import { pricesForm } from "./prices.js";
import { setUpActions } from "./product-actions.js";
import { describeProblem, isOnItsWay, keepLooking } from "./publication.js";
import { linksForm, placementForm } from "./relations.js";
import { showSuggestions } from "./suggestions.js";
import { showSummary } from "./summary.js";
import { showTrace } from "./trace.js";
import { guardUnsavedEdits } from "./unsaved.js";

const { sku, deleted } = byId("product").dataset;
const asked = new URLSearchParams(location.search).get("store");
const store = stores.has(asked) ? asked : "admin";
const url = `/api/products/${skuInPath(sku)}`;

let draft;
/** The product as last seen. The draft keeps the version on which its edits are based. */
let latest;

async function load() {
  await show(await read());
  hurry();
}

async function show(product) {
  latest = product;
  draft = new Draft(latest, store);
  draft.addEventListener("change", showEditBar);

  document.querySelector("h1").textContent = latest.values.name ?? sku;
  byId("attributes").replaceChildren(...attributeForm(draft));
  byId("prices").replaceChildren(...pricesForm(draft));
  byId("options")?.replaceChildren(...optionsForm(draft));
  byId("images").replaceChildren(...galleryForm(draft));
  byId("placement").replaceChildren(...placementForm(draft));
  byId("links").replaceChildren(...linksForm(draft));
  showRefusal(byId("refusal"));
  showEditBar();
  showSummary(latest);
  await Promise.all([showSuggestions(latest, act), showPast()]);
}

function read(more = {}) {
  return api("GET", `${url}?${new URLSearchParams({ store, ...more })}`);
}

async function act(work) {
  if (draft.size) return toast(_("Save or discard your changes first."), "warn");
  await work().then(load).catch(showFailure);
}

function showPast() {
  return Promise.all([fill(byId("history"), showHistory), fill(byId("trace"), showTrace)]);
}

/** A part that cannot be loaded says so in its own place: the form still works. */
function fill(place, show) {
  return show(place, sku).catch((error) => place.replaceChildren(error.message));
}

/** Show what the shop has made of the product, but never under a person's hands. */
async function lookAgain(more) {
  const earlier = latest;
  const fresh = await read(more).catch((error) => {
    // It is renamed, or the shop has lost it.
    if (error.status === 404 && !draft.size) {
      location.replace(productPage(earlier.new_sku ?? sku, store));
    }
    throw error;
  });
  if (fresh.sku !== sku && !draft.size) return location.replace(productPage(fresh.sku, store));
  if (latest !== earlier || JSON.stringify(fresh) === JSON.stringify(earlier)) return;

  const inUse = "dialog[open], .finder:focus-within, #images [aria-busy=true]";
  if (!draft.size && !document.querySelector(inUse)) {
    const focused = document.activeElement.id;
    const shown = show(fresh);
    if (focused) byId(focused)?.focus();
    return shown;
  }
  latest = fresh;
  showSummary(latest);
  await fill(byId("trace"), showTrace);
}

function showEditBar() {
  if (!canWrite) return;
  byId("edit-bar").hidden = draft.size === 0;
  byId("edit-count").textContent = ngettext(
    "%(num)s unsaved change",
    "%(num)s unsaved changes",
    draft.size,
  );
}

async function save() {
  const unreadable = [...draft.values].filter(([, { error }]) => error);
  if (unreadable.length)
    return showFaults(unreadable.map(([field, { error }]) => ({ field, cause: error })));
  const invalid = document.querySelector(".list-editor :is(input, select):invalid");
  if (invalid) return reveal(invalid).reportValidity();
  if (!draft.size || byId("product").inert) return;
  if (byId("images").querySelector("[aria-busy=true]"))
    return toast(_("Wait until the images are uploaded, then save."), "warn");

  // What was typed during the call would be lost when the saved product is drawn.
  const focused = document.activeElement.id;
  byId("product").inert = true;
  let warnings = [];
  const refusal = await api("PATCH", url, draft.toBody())
    .then(({ problems }) => (warnings = problems))
    .then(load)
    .catch((error) => error);
  byId("product").inert = false;

  if (refusal?.reply?.conflicts) return resolve(refusal.reply.conflicts);
  if (refusal) return showFaults(refusal.reply?.problems ?? [], refusal.message);

  if (focused) byId(focused)?.focus();
  toast(ngettext("%(num)s product saved.", "%(num)s products saved.", 1));
  for (const warning of warnings) toast(describeProblem(warning), "warn");
}

function showFaults(problems, message) {
  const marked = problems.filter(({ field, cause, remedy = "" }) =>
    markField(field, `${cause} ${remedy}`),
  );
  showRefusal(byId("refusal"), marked.length ? "" : message);

  if (!marked.length) return byId("refusal").scrollIntoView({ block: "center" });
  reveal(byId(`field-${marked[0].field}`));
}

function reveal(control) {
  bootstrap.Tab.getOrCreateInstance(byId(`tab-${control.closest(".tab-pane").id}`)).show();
  control.focus();
  return control;
}

async function resolve(conflicts) {
  // A website's value is in conflict in each of its store views: ask about the edited one.
  const isEdited = ({ field, store: its }) =>
    its === (fields.has(field) ? storeFor(fields.get(field), store) : "admin");
  const dropped = await askAboutConflicts(conflicts.filter(isEdited));
  if (!dropped) return;

  for (const { field } of dropped) draft.drop(field);
  draft.version = conflicts[0].version;
  await (draft.size ? save() : load());
}

async function discard() {
  const question = ngettext(
    "Discard %(num)s unsaved change?",
    "Discard %(num)s unsaved changes?",
    draft.size,
  );
  if (await confirmAction(question, _("Discard"))) await load().catch(showFailure);
}

function showFailure(error) {
  showRefusal(byId("refusal"), error.message);
}

const hurry = keepLooking(async () => latest && isOnItsWay(latest) && lookAgain());

if (deleted === undefined) {
  byId("store").value = store;
  byId("store").onchange = ({ target }) => {
    location.assign(productPage(sku, target.value));
    target.value = store;
  };
  if (canWrite) {
    byId("save").onclick = save;
    byId("discard").onclick = discard;
    guardUnsavedEdits(() => draft?.size > 0, save);
    setUpActions({
      get draft() {
        return draft;
      },
      load,
    });
  }
  // The catalog's copy shows at once. Sales of the last moments follow.
  load().then(() => lookAgain({ refresh: true }).catch(() => {}), showFailure);
} else {
  showPast();
}

// Going back keeps the grid's view, which a plain link would lose.
if (document.referrer.startsWith(`${location.origin}/products?`)) {
  document.querySelector(".page-back").href = document.referrer;
}
