// A bulk action, in three steps: say what to do, see what it would change, and watch it run.

import { _, api, formatMoment, formatNumber, ngettext, toast } from "/static/scripts/shell.js";
import { differenceLine } from "./differences.js";
import { byId, element, showRefusal } from "./dom.js";
import { valueOrThrow } from "./forms.js";
import { createInput, fieldOptions } from "./inputs.js";
import { followJob } from "./jobs.js";
import { fields, storeFor, stores } from "./layout.js";
import { describeProblem } from "./publication.js";
import { tryReading } from "./values.js";

const attributes = [...fields.values()].filter((field) => field.is_attribute);
const memberOf = (code) => () => ({ ...fields.get(code), kind: "select" });
const prices = attributes.filter(({ kind }) => kind === "price");
const ofKind = (kind) => () => ({ kind });

/** For each action: the fields that it can work on in a store view, and what its value is. */
const ACTIONS = {
  set: { fields: () => [...attributes, fields.get("attribute_set_id")], value: (field) => field },
  clear: {
    fields: (store) =>
      attributes.filter((field) => !field.required || storeFor(field, store) !== "admin"),
  },
  change_by_percent: { fields: () => prices, value: ofKind("percent") },
  change_by_amount: { fields: () => prices, value: ofKind("amount") },
  start_sale: {
    fields: () => prices.filter(({ code }) => ["price", "cost"].includes(code)),
    value: ofKind("percent"),
  },
  end_sale: {},
  accept_suggestions: {},
  dismiss_suggestions: {},
  add_category: { value: memberOf("category_ids") },
  remove_category: { value: memberOf("category_ids") },
  add_website: { value: memberOf("website_ids") },
  remove_website: { value: memberOf("website_ids") },
  enable: {},
  disable: {},
  delete: {},
};

export class BulkAction {
  #dialog = byId("bulk-action");
  #form = byId("bulk-form");
  #refusal = this.#dialog.querySelector("[role=alert]");
  #input = null;
  #request = null;

  constructor(grid, onDone, onScheduled) {
    this.onScheduled = onScheduled;
    this.grid = grid;
    this.onDone = onDone;

    byId("open-bulk-action").onclick = () => this.#open();
    this.#form.elements.operation.onchange = () => this.#showFields();
    this.#form.elements.field.onchange = () => this.#showValue();
    this.#form.onsubmit = (event) => this.#attempt(event, () => this.#preview());
    byId("bulk-apply").onclick = (event) => this.#attempt(event, () => this.#apply());
    byId("bulk-run-at").oninput = () => this.#labelApply();
    byId("bulk-back").onclick = () => this.#showStep("choose");
  }

  #open() {
    if (this.grid.pending.size) return toast(_("Save or discard your changes first."), "warn");

    const { selection, listing } = this.grid;
    const count = selection.isEmpty ? listing.total : selection.countOf(listing.total);
    const which = count === null ? _("All matching products") : productCount(count);
    const store = stores.get(this.grid.view.store).name;
    byId("bulk-scope").textContent = `${which} · ${store}`;

    byId("bulk-run-at").value = "";
    this.#showFields();
    this.#dialog.showModal();
    this.#showStep("choose");
  }

  #showStep(name) {
    showRefusal(this.#refusal);
    for (const step of this.#dialog.querySelectorAll("[data-step]"))
      step.hidden = step.dataset.step !== name;
    this.#dialog.querySelector(`[data-step=${name}] [data-first]`).focus();
  }

  #showFields() {
    const { operation, field } = this.#form.elements;
    const offered = ACTIONS[operation.value].fields?.(this.grid.view.store) ?? [];

    field.replaceChildren(...fieldOptions(offered));
    field.parentElement.hidden = offered.length === 0;
    if (offered.some(({ code }) => code === "price")) field.value = "price";

    const isSale = operation.value === "start_sale";
    byId("bulk-sale").hidden = !isSale;
    field.labels[0].textContent = isSale ? _("Worked out from") : _("Field");
    this.#showValue();
  }

  #showValue() {
    const { operation, field } = this.#form.elements;
    const kind = ACTIONS[operation.value].value?.(fields.get(field.value));
    this.#input =
      kind &&
      createInput({ ...kind, required: true, blank: undefined }, null, { id: "bulk-value" });

    if (kind) byId("bulk-value").replaceWith(this.#input.control);
    byId("bulk-value").parentElement.hidden = !kind;
    this.#form.querySelector("[for=bulk-value]").textContent =
      kind?.kind === "percent" ? _("Percentage") : _("Value");
    byId("bulk-hint").textContent = operation.selectedOptions[0].dataset.hint ?? "";
    showRefusal(this.#refusal);
  }

  async #attempt(event, step) {
    const button = event.submitter ?? event.target;
    event.preventDefault();
    if (button.ariaBusy === "true") return;

    button.ariaBusy = "true";
    await step().catch((error) => showRefusal(this.#refusal, error.message));
    button.ariaBusy = null;
  }

  async #preview() {
    const { value, error } = this.#input?.read() ?? {};
    if (error) throw new Error(error);

    const { operation, field } = this.#form.elements;
    const { view, selection } = this.grid;
    const which = selection.skus.length
      ? { skus: selection.skus }
      : { search: view.search, filters: view.filters, except_skus: selection.exceptSkus };
    const request = {
      operation: operation.value,
      field: field.value || undefined,
      value,
      store: view.store,
      ...which,
      ...(operation.value === "start_sale" && this.#saleTerms()),
    };

    const preview = await api("POST", "/api/bulk-actions/preview", request);
    this.#request = { ...request, expected_count: preview.count };
    this.#showPreview(preview);
  }

  #saleTerms() {
    const { ending, starts_on, ends_on } = this.#form.elements;
    const reading = tryReading({ kind: "number" }, ending.value);
    return {
      ending: valueOrThrow(reading, ending.labels[0].textContent),
      starts_on: starts_on.value || null,
      ends_on: ends_on.value || null,
    };
  }

  #showPreview({ count, sample, variants }) {
    this.#labelApply();
    byId("bulk-count").textContent = [
      this.#form.elements.operation.selectedOptions[0].text,
      productCount(count),
      variants && ngettext("with %(num)s variant", "with %(num)s variants", variants),
    ]
      .filter(Boolean)
      .join(" · ");
    byId("bulk-sample-size").textContent =
      sample.length && sample.length < Math.max(count, variants)
        ? _("Here are the first %(count)s.", { count: sample.length })
        : "";
    byId("bulk-sample").replaceChildren(...sample.map(sampleRow));
    this.#showStep("preview");
  }

  #labelApply() {
    const { expected_count: count, operation } = this.#request;
    const isDeletion = operation === "delete";
    const apply = byId("bulk-apply");
    apply.disabled = count === 0;
    apply.className = `btn ${isDeletion ? "btn-danger" : "btn-primary"}`;
    apply.textContent = isDeletion
      ? ngettext("Delete %(num)s product", "Delete %(num)s products", count)
      : ngettext("Apply to %(num)s product", "Apply to %(num)s products", count);
    if (byId("bulk-run-at").value) {
      apply.textContent = ngettext(
        "Schedule for %(num)s product",
        "Schedule for %(num)s products",
        count,
      );
    }
  }

  async #apply() {
    const when = byId("bulk-run-at");
    if (when.validity.badInput) throw new Error(_("The date is not complete."));

    const run_at = when.value ? new Date(when.value).toISOString() : null;
    const { job_id } = await api("POST", "/api/bulk-actions", { ...this.#request, run_at });
    if (run_at) {
      this.#dialog.close();
      toast(_("The action is scheduled for %(moment)s.", { moment: formatMoment(run_at) }));
      return this.onScheduled();
    }

    byId("bulk-job").href = `/jobs/${job_id}`;
    showProgress({ done: 0, total: this.#request.expected_count });
    this.#showStep("run");
    this.#follow(job_id).catch((error) => toast(error.message, "bad"));
  }

  async #follow(jobId) {
    const link = byId("bulk-job");
    const isWatched = () => link.pathname === `/jobs/${jobId}` && link.checkVisibility();
    const job = await followJob(
      `/api/jobs/${jobId}`,
      (running) => isWatched() && showProgress(running),
    );

    const isClean = job.state === "finished" && !job.counts.refused;
    if (!isWatched()) toast(summary(job), isClean ? "good" : "bad");
    else if (isClean) {
      this.#dialog.close();
      toast(summary(job));
    } else {
      showProgress(job);
      showRefusal(this.#refusal, summary(job));
    }
    this.onDone();
  }
}

export function productCount(count) {
  return ngettext("%(num)s product", "%(num)s products", count);
}

function sampleRow({ sku, name, result, differences, problems }) {
  const words = (className, text) => element("span", { className }, text);
  const warning = (problem) => element("small", {}, describeProblem(problem));
  const outcome = {
    refused: () => words("text-danger", problems.map(describeProblem).join(" ")),
    deleted: () => words("text-danger", _("Deleted here and in the shop")),
    unchanged: () => words("text-secondary", _("No change")),
    updated: () => differences.map(differenceLine),
  }[result]();

  return element(
    "tr",
    {},
    element("th", { scope: "row" }, name, element("small", {}, sku)),
    element("td", {}, outcome, result === "refused" ? null : problems.map(warning)),
  );
}

function showProgress({ done, total }) {
  if (total === null) return;
  Object.assign(byId("bulk-progress"), { max: total, value: done });
  byId("bulk-done").textContent = _("%(done)s of %(total)s", {
    done: formatNumber(done),
    total: formatNumber(total),
  });
}

function summary({ state, reason, counts: { updated = 0, deleted = 0, refused = 0 } }) {
  return [
    deleted
      ? ngettext("%(num)s product deleted.", "%(num)s products deleted.", deleted)
      : ngettext("%(num)s product changed.", "%(num)s products changed.", updated),
    refused &&
      ngettext(
        "%(num)s was refused: its job says why.",
        "%(num)s were refused: their job says why.",
        refused,
      ),
    state !== "finished" && _("The action did not finish: %(reason)s", { reason }),
  ]
    .filter(Boolean)
    .join(" ");
}
