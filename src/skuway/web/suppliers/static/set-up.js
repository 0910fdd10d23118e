// A supplier's page: reading a sample, guessing its columns, previewing as one types, and saving.

import { _, api, toastOnNextPage } from "/static/scripts/shell.js";
import { byId, showRefusal, whenIdle } from "/static/products/dom.js";
import { form, readFeed, readSupplier, showColumns, showSupplier } from "./form.js";
import { showPreview, showPreviewFailure } from "./preview.js";

/** Another value in one of these gives the file other columns. */
const SHAPE = ["preset", "sheets", "header_row", "records", "encoding"];
const SAMPLES = "/api/supplier-samples";

const saved = JSON.parse(form.dataset.saved);
let { sample } = saved;
let isSampleUploaded = false;
let isPreviewing = false;
let isPreviewDue = false;

showSupplier(saved);
byId("mapping").hidden = !saved.name;
let untouched = snapshot();

function snapshot() {
  return JSON.stringify([readSupplier(), readFeed()]);
}

function draft() {
  return { ...readSupplier(), name: saved.name, sample };
}

/** One call at a time: what is typed meanwhile is previewed by the next. */
async function preview() {
  isPreviewDue = true;
  if (!sample || isPreviewing) return;

  byId("sample-name").textContent = sample.name;
  byId("preview").ariaBusy = isPreviewing = true;
  while (isPreviewDue) {
    isPreviewDue = false;
    await api("POST", `${SAMPLES}/preview`, draft()).then(showPreview, (error) =>
      showPreviewFailure(error.message),
    );
  }
  byId("preview").ariaBusy = isPreviewing = false;
}

async function guess() {
  const given = draft();
  const guessed = await api("POST", `${SAMPLES}/guess`, given);
  // Only a first guess says more than the columns, and what was typed meanwhile must stay.
  if (given.layout.columns.length) showColumns(guessed.layout.columns, guessed.layout.preset);
  else showSupplier(guessed);
  byId("mapping").hidden = false;
  await preview();
}

async function useSample(button, getSample) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  showRefusal(byId("source-refusal"));
  try {
    const fresh = await getSample();
    if (sample && !saved.name && fresh.name !== sample.name) forgetGuesses();
    sample = fresh;
    isSampleUploaded = button.type === "file";
    await guess();
  } catch (error) {
    showRefusal(byId("source-refusal"), error.message);
  }
  button.ariaBusy = null;
}

function forgetGuesses() {
  showColumns([]);
  for (const name of ["preset", "records", "match_by", "only"]) byId(name).value = "";
}

function readUrl() {
  const body = { supplier: saved.name, feed: readFeed() };
  return useSample(byId("read-url"), () => api("POST", `${SAMPLES}/fetch`, body));
}

function readFile({ target }) {
  if (!target.files.length) return;
  const body = new FormData();
  body.append("file", target.files[0]);
  useSample(target, () => api("POST", SAMPLES, body));
}

async function save({ takesIn }) {
  if (!form.reportValidity()) return;
  const [name, feed] = [saved.name || byId("name").value.trim(), readFeed()];
  const url = `/api/suppliers/${encodeURIComponent(name)}`;
  if (takesIn && !feed.url && !sample) throw new Error(_("Give a URL or a file first."));

  await api("PUT", saved.name ? url : `${url}?only_new=true`, { ...draft(), feed });
  [saved.name, untouched] = [name, snapshot()];

  if (takesIn && (isSampleUploaded || !feed.url)) {
    const { job_id } = await api("POST", `${url}/deliveries`, sample);
    return location.assign(`/jobs/${job_id}`);
  }
  if (takesIn) await api("POST", `${url}/fetch`);
  toastOnNextPage(_("The supplier is saved."));
  history.scrollRestoration = "manual";
  location.assign(`/suppliers/${name}`);
}

async function submit(event) {
  event.preventDefault();
  const button = event.submitter;
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  showRefusal(byId("refusal"));
  await save({ takesIn: button.id === "take-in" }).catch((error) =>
    showRefusal(byId("refusal"), error.message),
  );
  button.ariaBusy = null;
}

if (byId("preview")) {
  form.addEventListener("submit", submit);
  form.addEventListener("input", whenIdle(preview, 300));
  form.addEventListener("change", ({ target }) => {
    if (!sample || !SHAPE.includes(target.name)) return;
    if (target.name === "preset" && target.value && !saved.name) showColumns([]);
    showRefusal(byId("source-refusal"));
    guess().catch((error) => showPreviewFailure(error.message));
  });

  // Enter would save a mapping that is half typed.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input:not([type=file])")) return;
    event.preventDefault();
    if (event.target.id === "url") readUrl();
  });
  byId("read-url").addEventListener("click", readUrl);
  byId("sample").addEventListener("change", readFile);
  addEventListener("beforeunload", (event) => {
    if (snapshot() !== untouched) event.preventDefault();
  });
  preview();
}
