// The steps that took a product from its supplier's file to the shop.

import { _, api, formatMoment } from "/static/scripts/shell.js";
import { element } from "./dom.js";
import { KINDS } from "./history.js";
import { skuInPath } from "./layout.js";

export async function showTrace(place, sku) {
  const trace = await api("GET", `/api/product-trace/${skuInPath(sku)}`);

  // Where it came from, then the way of its current version. History has those in between.
  const first = trace.steps.find(({ stage }) => stage === "saved");
  const last = trace.steps.findLastIndex(({ stage }) => stage === "saved");
  const isCurrent = (step, index) =>
    index >= last && (step.version ?? trace.version) === trace.version;
  const steps = trace.steps.filter((step, index) => step === first || isCurrent(step, index));

  const isWaiting = trace.state === "saved" || trace.state === "sent";
  const waiting = isWaiting && entry("busy", _("Waiting for the shop’s answer"), trace.reason);
  place.replaceChildren(
    element(
      "ol",
      { className: "trace" },
      steps.map((step) => stepEntry(step, trace)),
      waiting,
    ),
  );
}

function stepEntry(step, trace) {
  const when = formatMoment(step.at);
  const file = step.file && (step.position ? _("%(file)s, item %(position)s", step) : step.file);
  const source = step.job_id && file ? element("a", { href: `/jobs/${step.job_id}` }, file) : file;

  switch (step.stage) {
    case "saved":
      return entry("good", KINDS[step.kind], source ?? step.who, when);
    case "exported":
      return entry("good", _("Sent to the shop"), when);
    case "waiting":
      return entry("warn", _("A supplier’s change waits for a mapping"), source, step.detail);
    case "turned_away":
      return entry("bad", _("A supplier’s change was refused"), source, step.detail);
    default:
      return step.result === "refused"
        ? entry("bad", _("Refused by the shop"), when)
        : entry(
            "good",
            _("Taken by the shop"),
            trace.magento_id && _("Magento id %(magento_id)s", trace),
            when,
          );
  }
}

function entry(tone, title, ...details) {
  const lines = details.filter(Boolean).map((detail) => element("small", {}, detail));
  return element("li", { className: `tone-${tone}` }, title, lines);
}
