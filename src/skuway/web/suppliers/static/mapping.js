// Saves a supplier's mapping.

import { _, api } from "/static/scripts/shell.js";
import { toastOnNextPage } from "/static/scripts/messages.js";

const form = document.getElementById("mapping");
const refusal = form.querySelector("[data-refusal]");
const all = (selector) => [...form.querySelectorAll(selector)];

let saved = JSON.stringify(supplier());
addEventListener("beforeunload", (event) => {
  if (JSON.stringify(supplier()) !== saved) event.preventDefault();
});

document.getElementById("add-fixed").addEventListener("click", () => {
  const last = all("[data-fixed]").at(-1);
  const row = last.cloneNode(true);
  for (const input of row.querySelectorAll("select, input")) input.value = "";
  last.after(row);
  row.querySelector("select").focus();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await api("PUT", form.dataset.url, supplier());
    saved = JSON.stringify(supplier());
    toastOnNextPage(_("The mapping is saved."));
    location.reload();
  } catch (error) {
    refusal.textContent = error.message;
    refusal.hidden = false;
    refusal.scrollIntoView({ block: "center" });
  }
});

function supplier() {
  const given = new FormData(form);
  return {
    uses_folder: given.has("uses_folder"),
    layout: {
      columns: all("[data-column]").map(column),
      fixed: Object.fromEntries(all("[data-fixed]").map(fixed).filter((pair) => pair.every(Boolean))),
      vary_by: given.getAll("vary_by"),
      encoding: given.get("encoding"),
      decimal_mark: given.get("decimal_mark") || null,
      date_order: given.get("date_order") || null,
      list_separator: given.get("list_separator"),
    },
  };
}

function column(row) {
  return {
    header: row.dataset.header,
    example: row.dataset.example,
    field: row.querySelector("[data-field]").value || null,
    store: row.querySelector("[data-store]").value || null,
  };
}

function fixed(row) {
  return [row.querySelector("select").value, row.querySelector("input").value];
}
