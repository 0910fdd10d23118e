// Choosing the grid's columns.

import { _ } from "/static/scripts/shell.js";
import { byId } from "./dom.js";
import { byLabel, createInput } from "./inputs.js";
import { columnFields as fields } from "./layout.js";
import { DEFAULT_COLUMNS } from "./view.js";

export function setUpColumns(grid) {
  const place = byId("column-choices");

  function showChoices() {
    const shown = grid.view.columns;
    const others = [...fields.values()].filter(
      ({ code }) => code !== "sku" && !shown.includes(code),
    );
    const offered = [...shown.map((code) => fields.get(code)), ...byLabel(others)];
    const options = offered.map(({ code, label }) => ({ value: code, label }));

    const { control, read } = createInput(
      { kind: "multiselect", label: _("Columns"), options },
      shown,
    );
    control.onchange = ({ target }) => {
      if (target.type === "checkbox")
        grid.change({ columns: arrange(grid.view.columns, read().value ?? []) });
    };
    place.replaceChildren(control);
  }

  byId("choose-columns").addEventListener("show.bs.dropdown", showChoices);
  byId("choose-columns").addEventListener("shown.bs.dropdown", () =>
    place.querySelector("input").focus(),
  );
  byId("reset-columns").onclick = () => {
    grid.change({ columns: DEFAULT_COLUMNS });
    showChoices();
  };
}

/**
 * A store view's column goes beside its default. Any other new one goes before the read-only
 * ones at the end, so that a paste can run across.
 */
function arrange(shown, chosen) {
  const kept = shown.filter((code) => chosen.includes(code));
  const placeAfter = (isLike) => kept.findLastIndex((code) => isLike(fields.get(code))) + 1;

  for (const code of chosen.filter((one) => !shown.includes(one))) {
    const beside = placeAfter(({ attribute }) => attribute === fields.get(code).attribute);
    kept.splice(beside || placeAfter(({ is_attribute }) => is_attribute), 0, code);
  }
  return kept;
}
