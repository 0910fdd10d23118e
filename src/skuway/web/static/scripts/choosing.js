// Choosing rows of a list. Its buttons carry the choice, and ask before they act.
//
//   data-choice='{"kind": "differs"}'  on the list: the filters, which every request repeats
//   data-choice-key="skus"             on the list: the name under which the rows are sent
//   data-choose='"A-1"'                a row's checkbox, with its value as JSON
//   data-choose-page                   ticks every row of the page
//   data-choose-all="812"              reaches past the page, to all that the filters match
//   data-question="Drop %(count)s?"    a button that acts on the choice

import { _, formatNumber } from "/static/scripts/shell.js";

document.addEventListener("change", ({ target }) => {
  const list = target.closest("[data-choice]");
  if (!list || target.type !== "checkbox") return;

  const page = list.querySelector("[data-choose-page]");
  const all = list.querySelector("[data-choose-all]");
  const boxes = [...list.querySelectorAll("[data-choose]")];
  if (target === page || target === all) {
    for (const box of boxes) box.checked = target.checked;
  }
  // "All" has no exceptions, so no row offers to be one.
  for (const box of [page, ...boxes]) box.disabled = Boolean(all?.checked);

  const ticked = boxes.filter((box) => box.checked).map((box) => JSON.parse(box.dataset.choose));
  page.checked = ticked.length === boxes.length;
  page.indeterminate = !page.checked && ticked.length > 0;
  if (all?.checked) {
    offer(list, { all: true }, Number(all.dataset.chooseAll));
  } else {
    offer(list, { [list.dataset.choiceKey]: ticked }, ticked.length);
  }
});

function offer(list, choice, chosen) {
  const count = formatNumber(chosen);
  list.querySelector("[data-chosen]").textContent = chosen ? _("Selected: %(count)s", { count }) : "";
  for (const button of list.querySelectorAll("[data-question]")) {
    button.disabled = chosen === 0;
    button.dataset.body = JSON.stringify({ ...JSON.parse(list.dataset.choice), ...choice });
    button.dataset.confirm = button.dataset.question.replace("%(count)s", count);
  }
}
