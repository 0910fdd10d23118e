// Runs on every page. A page's own script imports what it needs from here.

import "./actions.js";
import { enliven } from "./live.js";
import { showKeptToast } from "./messages.js";

export { api } from "./api.js";
export { _, formatMoment, formatNumber, language, ngettext } from "./i18n.js";
export { confirmAction, toast, toastOnNextPage } from "./messages.js";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();

  if (target.closest("[data-close]")) target.closest("dialog").close();

  const chosen = target.closest("[data-language]")?.dataset.language;
  if (chosen) {
    document.cookie = `skuway_language=${chosen}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
    location.reload();
  }
});

// A filter applies as soon as it is chosen.
document.addEventListener("change", ({ target }) => {
  target.closest("form[data-filter]")?.requestSubmit();
});

enliven(document);
showKeptToast();
