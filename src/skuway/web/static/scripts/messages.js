// Toasts, and the question asked before an action that is hard to take back.

import { _ } from "./i18n.js";

const TOAST_MILLISECONDS = 6000;
const KEPT_TOAST = "skuway-toast";

/** Shows a sentence for a while. One of tone "bad" stays until it is closed. */
export function toast(text, tone = "good") {
  const message = document.createElement("div");
  message.className = `toast-message tone-${tone}`;

  const close = document.createElement("button");
  close.className = "btn-close";
  close.ariaLabel = _("Close");
  close.addEventListener("click", () => message.remove());

  message.append(text, close);
  document.getElementById("toasts").append(message);
  if (tone !== "bad") setTimeout(() => message.remove(), TOAST_MILLISECONDS);
}

export function toastOnNextPage(text, tone = "good") {
  sessionStorage.setItem(KEPT_TOAST, JSON.stringify([text, tone]));
}

export function showKeptToast() {
  const kept = sessionStorage.getItem(KEPT_TOAST);
  sessionStorage.removeItem(KEPT_TOAST);
  if (kept) toast(...JSON.parse(kept));
}

/** Resolves to whether the person chose the answer, such as "Delete". */
export function confirmAction(question, answer = _("Confirm")) {
  const dialog = document.getElementById("confirmation");
  dialog.querySelector("[data-question]").textContent = question;
  dialog.querySelector("[data-answer]").textContent = answer;
  dialog.returnValue = "";
  dialog.showModal();

  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue !== ""), { once: true });
  });
}
