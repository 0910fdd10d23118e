// Choosing products on the drift page. The two buttons carry the choice, and ask before they act.

import { _, formatNumber } from "/static/scripts/shell.js";

document.addEventListener("change", ({ target }) => {
  const panel = target.closest("[data-findings]");
  if (!panel || !target.matches("[data-choose], [data-choose-all]")) return;

  const all = panel.querySelector("[data-choose-all]");
  const boxes = [...panel.querySelectorAll("[data-choose]")];
  if (target === all) {
    for (const box of boxes) box.checked = all.checked;
  } else {
    all.checked = false;
  }

  const skus = boxes.filter((box) => box.checked).map((box) => box.value);
  all.indeterminate = !all.checked && skus.length > 0;

  // "All" reaches past this page, to everything that the filters match.
  const choice = all.checked ? { all: true } : { skus };
  offer(panel, choice, all.checked ? Number(panel.dataset.total) : skus.length);
});

function offer(panel, choice, chosen) {
  const count = formatNumber(chosen);
  const questions = {
    ours: _("Products selected: %(count)s. Send them to the shop as the hub holds them? All that was changed in them there is overwritten.", { count }),
    theirs: _("Products selected: %(count)s. Take the listed values from the shop? A product that the shop lacks is deleted in the hub.", { count }),
  };

  panel.querySelector("[data-chosen]").textContent = chosen ? _("Selected: %(count)s", { count }) : "";
  for (const button of panel.querySelectorAll("[data-winner]")) {
    button.disabled = chosen === 0;
    button.dataset.body = JSON.stringify({ ...JSON.parse(panel.dataset.findings), ...choice });
    button.dataset.confirm = questions[button.dataset.winner];
  }
}
