// Forms that send only the fields that were changed, so that others' edits to the rest stay.
//
//   data-changes="PATCH /api/categories/7"  the call; a field named a.b is sent as {a: {b: …}}
//   data-done, data-then                    as for data-api
//   data-guarded                            asks before the page is left with unsaved changes
//   data-opener="edit-4"                    what has the focus afterwards, if not its button
//
// A field with data-always is sent even if unchanged. data-number and data-json say how to read it.

import { api, toastOnNextPage } from "/static/scripts/shell.js";

const KEPT_FOCUS = "skuway-focus";

let isSaved = false;

function isChanged(input) {
  if (input.type === "checkbox") return input.checked !== input.defaultChecked;
  if (input.selectedOptions) return !input.selectedOptions[0].defaultSelected;
  return input.value !== input.defaultValue;
}

function valueOf(input) {
  if (input.type === "checkbox") return input.checked;
  if ("json" in input.dataset) return JSON.parse(input.value);
  if (input.value === "") return null;
  return "number" in input.dataset ? Number(input.value) : input.value;
}

function changedInputs(form) {
  const isSent = (input) => "always" in input.dataset || isChanged(input);
  return [...form.querySelectorAll("[name]")].filter(isSent);
}

function changesOf(form) {
  const body = {};
  for (const input of changedInputs(form)) {
    const steps = input.name.split(".");
    const last = steps.pop();
    steps.reduce((holder, step) => (holder[step] ??= {}), body)[last] = valueOf(input);
  }
  return body;
}

async function save(event) {
  event.preventDefault();
  const { target: form, submitter: button } = event;
  if (button.ariaBusy === "true") return;

  button.ariaBusy = "true";
  try {
    const [method, url] = form.dataset.changes.split(" ");
    const reply = await api(method, url, changesOf(form));
    isSaved = true;
    if (reply.job_id) toastOnNextPage(form.dataset.done);
    sessionStorage.setItem(KEPT_FOCUS, form.dataset.opener ?? button.id);
    if (form.dataset.then) location.assign(form.dataset.then.replace("{id}", reply.id));
    else location.reload();
  } catch (error) {
    button.ariaBusy = null;
    showRefusal(form, error.message);
  }
}

function showRefusal(form, message) {
  const refusal = document.createElement("div");
  refusal.className = "alert alert-danger";
  refusal.role = "alert";
  refusal.dataset.refusal = "";
  refusal.textContent = message;
  form.querySelector("[data-refusal]")?.remove();
  form.prepend(refusal);
  refusal.scrollIntoView({ block: "nearest" });
}

for (const form of document.querySelectorAll("form[data-changes]")) {
  form.addEventListener("submit", save);
}

addEventListener("beforeunload", (event) => {
  const guarded = [...document.querySelectorAll("form[data-guarded]")];
  if (!isSaved && guarded.some((form) => changedInputs(form).length)) event.preventDefault();
});

// Every write loads the page again, and the keyboard keeps its place.
document.addEventListener("api:done", ({ target }) => sessionStorage.setItem(KEPT_FOCUS, target.id));
const keptFocus = sessionStorage.getItem(KEPT_FOCUS);
if (keptFocus) document.getElementById(keptFocus)?.focus();
sessionStorage.removeItem(KEPT_FOCUS);
