// Buttons and forms that call the API without a script of their own.
//
//   data-api="POST /api/jobs/7/retry"  the call; a form sends its fields, a button its data-body
//   data-confirm="Retry this job?"     asks first
//   data-done="The job is queued."     a toast once it has worked
//   data-then="/jobs/{job_id}"         where to go, filled from the reply; "stay" goes nowhere;
//                                      without it the page is loaded again
//
// The element then fires "api:done", with the reply as its detail.

import { api } from "./api.js";
import { confirmAction, toast, toastOnNextPage } from "./messages.js";

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-api]");
  if (button) act(button, button, button.dataset.body && JSON.parse(button.dataset.body));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.api) return;

  event.preventDefault();
  const body = form.enctype === "multipart/form-data" ? new FormData(form) : fieldsOf(form);
  act(form, event.submitter ?? form, body);
});

async function act(element, trigger, body) {
  const { api: call, confirm: question } = element.dataset;
  if (trigger.ariaBusy === "true") return;
  if (question && !(await confirmAction(question, trigger.textContent.trim()))) return;

  trigger.ariaBusy = "true";
  element.querySelector("[data-refusal]")?.remove();
  try {
    const [method, url] = call.split(" ");
    finish(element, await api(method, url, body));
  } catch (error) {
    showRefusal(element, error.message);
  } finally {
    trigger.ariaBusy = null;
  }
}

function finish(element, reply) {
  const { done, then } = element.dataset;
  element.dispatchEvent(new CustomEvent("api:done", { detail: reply, bubbles: true }));

  if (done) (then === "stay" ? toast : toastOnNextPage)(done);
  if (then === undefined) {
    location.reload();
  } else if (then !== "stay") {
    location.assign(then.replace(/{(\w+)}/g, (_match, key) => encodeURIComponent(reply[key])));
  }
}

function showRefusal(element, message) {
  if (!(element instanceof HTMLFormElement)) return toast(message, "bad");

  const refusal = document.createElement("div");
  refusal.className = "alert alert-danger w-100";
  refusal.role = "alert";
  refusal.dataset.refusal = "";
  refusal.textContent = message;
  element.prepend(refusal);
}

/** A checkbox with a value joins a list, and one without is true or false. */
function fieldsOf(form) {
  const fields = {};
  for (const input of form.querySelectorAll("[name]:enabled")) {
    if (input.type === "checkbox" && input.hasAttribute("value")) {
      fields[input.name] ??= [];
      if (input.checked) fields[input.name].push(input.value);
    } else if (input.type === "checkbox") {
      fields[input.name] = input.checked;
    } else if (input.type !== "radio" || input.checked) {
      fields[input.name] = input.value;
    }
  }
  return fields;
}
