// A supplier as the form shows it, and back.

import { _ } from "/static/scripts/shell.js";

export const form = document.getElementById("set-up");

const control = (name) => form.elements.namedItem(name);
const all = (selector) => [...form.querySelectorAll(selector)];

const TEXTS = ["encoding", "list_separator", "sku_prefix"];
const OPTIONAL = [
  ...["preset", "weight_unit", "records", "decimal_mark", "date_order"],
  ...["filter", "stock_source", "match_by"],
];
const SECRETS = ["user", "password", "token", "header", "key"];

const columns = form.querySelector(".columns tbody");
/** Each row's column as it came, since its cells hold only what can be changed. */
const columnOf = new WeakMap();

export function showSupplier({ layout, rules, uses_folder }) {
  for (const name of [...TEXTS, ...OPTIONAL, "header_row"]) choose(control(name), layout[name]);
  for (const name of ["only", "missing", "priority"]) choose(control(name), rules[name]);
  control("sheets").value = layout.sheets.join("\n");
  control("uses_folder").checked = uses_folder;
  for (const box of all("[name=vary_by]")) box.checked = layout.vary_by.includes(box.value);

  showColumns(layout.columns, layout.preset);
  const lists = { formulas: layout.formulas, fixed: layout.fixed, write: rules.write };
  for (const [list, pairs] of Object.entries(lists)) {
    document.getElementById(list).replaceChildren();
    for (const pair of Object.entries(pairs)) addLine(list, ...pair);
  }
  showWhatApplies();
}

export function showColumns(some, preset) {
  columns.replaceChildren(...some.map((column) => columnRow(column, preset)));
}

export function readSupplier() {
  const layout = {
    ...Object.fromEntries(TEXTS.map((name) => [name, control(name).value])),
    ...Object.fromEntries(OPTIONAL.map((name) => [name, optional(name)])),
    header_row: number("header_row"),
    sheets: control("sheets").value.split("\n").map((name) => name.trim()).filter(Boolean),
    vary_by: all("[name=vary_by]:checked").map((box) => box.value),
    columns: [...columns.rows].map((row) => ({
      ...columnOf.get(row),
      field: row.querySelector("[data-field]").value || null,
      store: row.querySelector("[data-store]").value || null,
    })),
    formulas: pairsOf("formulas"),
    fixed: pairsOf("fixed"),
  };
  const rules = {
    only: optional("only"),
    missing: control("missing").value,
    priority: number("priority"),
    write: pairsOf("write"),
  };
  return { layout, rules, uses_folder: control("uses_folder").checked };
}

/** A secret that is left empty stays as it is stored. */
export function readFeed() {
  const url = control("url").value.trim();
  const untyped = control("forget_login")?.checked ? "" : null;
  const login = SECRETS.map((name) => [name, control(name).value || untyped]);
  const feed = { url, late_after_hours: number("late_after_hours") };
  if (!url) return feed;

  const [schedule, host_key] = [control("schedule").value, control("host_key").value.trim()];
  return { ...feed, ...Object.fromEntries(login), schedule, host_key };
}

function optional(name) {
  return control(name).value.trim() || null;
}

function number(name) {
  return optional(name) === null ? null : Number(optional(name));
}

/** The command line can give what no list here offers. Saving must not lose it. */
function choose(input, value) {
  input.value = value ?? "";
  if (value && input.value !== String(value)) input.add(new Option(value, value, true, true));
}

function fromTemplate(list) {
  return document.getElementById(`${list}-line`).content.firstElementChild.cloneNode(true);
}

function columnRow(column, preset) {
  const row = fromTemplate("columns");
  const [field, store] = row.querySelectorAll("select");
  row.querySelector("[data-header]").textContent = column.header;
  row.querySelector("[data-example]").textContent = column.example ?? "";
  field.ariaLabel = _("Field for %(header)s", column);
  store.ariaLabel = _("Store view for %(header)s", column);
  if (preset) field.options[0].text = _("As the format says");
  choose(field, column.field);
  choose(store, column.store);
  columnOf.set(row, column);
  return row;
}

function addLine(list, target = "", value = null) {
  const line = fromTemplate(list);
  const store = line.querySelector("[data-store]");
  const [field, view] = store ? target.split("@") : [target];
  choose(line.querySelector("[data-field]"), field);
  if (store) choose(store, view);
  if (value !== null) line.querySelector("[data-value]").value = value;
  document.getElementById(list).append(line);
  return line;
}

function pairsOf(list) {
  const pairs = all(`#${list} .line`).map((line) => {
    const [field, store, value] = ["field", "store", "value"].map(
      (part) => line.querySelector(`[data-${part}]`)?.value,
    );
    return [field && store ? `${field}@${store}` : field, value];
  });
  return Object.fromEntries(pairs.filter((pair) => pair.every((part) => part.trim())));
}

function showWhatApplies() {
  const show = (name, applies) => (control(name).parentElement.hidden = !applies);
  const hasUrl = Boolean(optional("url"));
  show("usual_schedule", hasUrl);
  show("schedule", hasUrl && control("usual_schedule").value === "other");
  show("weight_unit", optional("preset"));
  for (const line of all("#fixed .line")) {
    const field = line.querySelector("[data-field]").value;
    line.querySelector("[data-value]").setAttribute("list", `choices-${field}`);
  }
}

/** Once a column names the parents, their variants most likely differ by the mapped options. */
function guessAxes() {
  const mapped = all(".columns [data-field]").map((select) => select.value);
  if (all("[name=vary_by]:checked").length) return;
  for (const box of all("[name=vary_by]")) box.checked = mapped.includes(box.value);
}

control("usual_schedule").value = control("schedule").value;
if (control("usual_schedule").selectedIndex < 0) control("usual_schedule").value = "other";

form.addEventListener("input", ({ target }) => {
  if (target.name === "usual_schedule" && target.value !== "other") {
    control("schedule").value = target.value;
  }
  if (target.matches(".columns [data-field]") && target.value === "parent_sku") guessAxes();
  showWhatApplies();
});

form.addEventListener("click", ({ target }) => {
  const list = target.closest("[data-add]")?.dataset.add;
  if (list) addLine(list).querySelector("select").focus();

  const line = target.closest("[data-remove]")?.closest(".line");
  if (line) {
    form.querySelector(`[data-add=${line.parentElement.id}]`).focus();
    line.remove();
    form.dispatchEvent(new Event("input"));
  }
});
