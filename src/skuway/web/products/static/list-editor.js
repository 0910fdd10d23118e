// Editing a list of records in place: tier prices, tax rates, options and their choices.
//
// A column is a field, as `createInput` takes it, with the `key` of the record that it edits.
// `none` is what an empty input stands for. `get` and `set` reach a value that lies deeper.

import { _ } from "/static/scripts/shell.js";
import { element, icon, iconButton } from "./dom.js";
import { createInput } from "./inputs.js";
import { canWrite } from "./layout.js";

/** Return a table of `rows`, which it changes in place. */
export function tableEditor({ rows, columns, label, addLabel, blank, onChange, isOrdered }) {
  const hiddenTitle = element("span", { className: "visually-hidden" }, _("Actions"));
  const titles = [...columns.map((column) => column.label), hiddenTitle];

  function tableRow(row, index, redraw) {
    const ariaLabel = (column) =>
      _("%(list)s, row %(number)s: %(field)s", {
        list: label,
        number: index + 1,
        field: column.label,
      });
    const cell = (column) =>
      element(
        "td",
        { className: `is-${column.kind}` },
        control(column, row, onChange, { ariaLabel: ariaLabel(column) }),
      );
    const tools = element(
      "td",
      { className: "row-tools" },
      rowTools(rows, index, redraw, isOrdered),
    );
    return element("tr", {}, columns.map(cell), tools);
  }

  return editor({ rows, addLabel, blank, onChange }, (redraw) =>
    element(
      "div",
      { className: "table-responsive" },
      element(
        "table",
        {},
        element(
          "thead",
          {},
          element(
            "tr",
            {},
            titles.map((title) => element("th", { scope: "col" }, title)),
          ),
        ),
        element(
          "tbody",
          {},
          rows.map((row, index) => tableRow(row, index, redraw)),
        ),
      ),
    ),
  );
}

/** Return a box for each of `rows`. `columns(row)` and `below(row)` may depend on its `type`. */
export function boxEditor({ rows, columns, below = () => null, addLabel, blank, onChange }) {
  function box(row, index, redraw) {
    const labelled = (column) => {
      const changed = () => (column.key === "type" ? redraw(index, "select") : onChange());
      return element(
        "label",
        { className: `is-${column.kind}` },
        element("span", { className: "form-label" }, column.label),
        control(column, row, changed),
      );
    };
    return element(
      "div",
      { className: "list-box" },
      element("div", { className: "list-fields" }, columns(row).map(labelled)),
      element("div", { className: "row-tools" }, rowTools(rows, index, redraw, true)),
      below(row),
    );
  }

  return editor({ rows, addLabel, blank, onChange }, (redraw) =>
    element(
      "div",
      {},
      rows.map((row, index) => box(row, index, redraw)),
    ),
  );
}

function editor({ rows, addLabel, blank, onChange }, drawRows) {
  const place = element("div", { className: "list-editor" });
  const adder = element(
    "button",
    { type: "button", className: "btn btn-sm btn-secondary" },
    icon("plus-lg"),
    ` ${addLabel}`,
  );
  adder.onclick = () => redraw(rows.push(blank()) - 1);

  function draw() {
    const none = element("p", { className: "text-secondary mb-0" }, _("None yet."));
    place.replaceChildren(rows.length ? drawRows(redraw) : none, ...(canWrite ? [adder] : []));
  }

  /** The rows are drawn anew, so the keyboard is put back in the one at `index`. */
  function redraw(index, selector = "input, select") {
    draw();
    onChange();
    const drawn = (place.firstChild.querySelector(":scope > table > tbody") ?? place.firstChild)
      .children;
    (drawn[index]?.querySelector(selector) ?? adder).focus();
  }

  draw();
  return place;
}

function rowTools(rows, index, redraw, isOrdered) {
  if (!canWrite) return [];

  const moveUp = () => {
    rows.splice(index - 1, 0, ...rows.splice(index, 1));
    redraw(index - 1);
  };
  const remove = () => {
    rows.splice(index, 1);
    redraw(index);
  };
  return [
    isOrdered && index > 0 && iconButton("arrow-up", _("Move earlier"), moveUp),
    iconButton("trash3", _("Remove"), remove),
  ];
}

function control(column, row, onChange, properties = {}) {
  const {
    key,
    none = null,
    get = () => row[key],
    set = (_row, value) => (row[key] = value),
  } = column;
  const common = { disabled: !canWrite, ...properties };

  if (column.kind === "checkbox") {
    const onchange = ({ target }) => {
      set(row, target.checked);
      onChange();
    };
    const checked = Boolean(get(row));
    return element("input", {
      type: "checkbox",
      className: "form-check-input",
      checked,
      onchange,
      ...common,
    });
  }

  const held = get(row) ?? null;
  const field = { ...column, blank: column.blankFor?.(row) ?? column.blank };
  const { control: input, read } = createInput(field, held === none ? null : held, common);
  input.setCustomValidity(read().error ?? "");
  input.oninput = () => {
    const { value, error } = read();
    input.setCustomValidity(error ?? "");
    set(row, value ?? none);
    onChange();
  };
  return input;
}

/** Return a part of the draft as rows to change in place, and the way to tell of a change. */
export function editablePart(draft, name) {
  const rows = structuredClone(draft.part(name));
  return { rows, onChange: () => draft.setPart(name, structuredClone(rows)) };
}
