import { showRefusal } from "./dom.js";

/** Have a form call `action` when it is sent, and show in its alert why that failed. */
export function onSubmit(form, action) {
  const refusal = form.querySelector("[role=alert]");

  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = event.submitter ?? form;
    if (button.ariaBusy === "true") return;

    button.ariaBusy = "true";
    showRefusal(refusal);
    await action(form.elements).catch((error) => showRefusal(refusal, error.message));
    button.ariaBusy = null;
  };
}

/** Return the value of a reading, or throw what is wrong with it. */
export function valueOrThrow({ value, error }, label) {
  if (error) throw new Error(`${label} — ${error}`);
  return value;
}
