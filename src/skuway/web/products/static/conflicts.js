import { _, formatMoment } from "/static/scripts/shell.js";
import { fieldName, sideText } from "./differences.js";
import { byId, element } from "./dom.js";

/**
 * Show both values of each conflict, and have the person choose.
 * Resolves to the conflicts where the other value is to stay, or to null if they go back.
 */
export function askAboutConflicts(conflicts, yourNote = _("Not saved yet")) {
  const dialog = byId("conflicts");
  const form = dialog.querySelector("form");
  dialog
    .querySelector("tbody")
    .replaceChildren(...conflicts.map((conflict, index) => conflictRow(conflict, index, yourNote)));

  for (const button of dialog.querySelectorAll("[data-choose]")) {
    button.hidden = conflicts.length === 1;
    button.onclick = () => {
      for (const radio of form.querySelectorAll(`[value=${button.dataset.choose}]`))
        radio.checked = true;
    };
  }
  dialog.returnValue = "";
  dialog.showModal();
  form.querySelector("input").focus();

  return new Promise((resolve) => {
    dialog.onclose = () => {
      const choices = new FormData(form);
      const theirs = conflicts.filter(
        (_conflict, index) => choices.get(`conflict-${index}`) === "theirs",
      );
      resolve(dialog.returnValue ? theirs : null);
    };
  });
}

function conflictRow(conflict, index, yourNote) {
  const choice = (side, note) =>
    element(
      "td",
      {},
      element(
        "label",
        { className: "choice" },
        element("input", {
          type: "radio",
          className: "form-check-input",
          name: `conflict-${index}`,
          value: side,
          required: true,
        }),
        element("span", {}, sideText(conflict, conflict[side]), element("small", {}, note)),
      ),
    );

  return element(
    "tr",
    {},
    element("th", { scope: "row" }, conflict.sku, element("small", {}, fieldName(conflict))),
    choice("theirs", `${conflict.who}, ${formatMoment(conflict.at)}`),
    choice("yours", yourNote),
  );
}
