// Views that the team has saved under a name.

import { _, api, confirmAction, toast } from "/static/scripts/shell.js";
import { byId, element, icon, iconButton } from "./dom.js";
import { canWrite, fields } from "./layout.js";
import { readView, writeView } from "./view.js";

function stockColumns() {
  const ofSources = [...fields.values()].filter((field) => field.source && field.kind === "number");
  const quantities = ["qty", ...ofSources.map(({ code }) => code)];
  return ["name", ...quantities, "is_in_stock", "backorders", "publication"];
}

export function setUpSavedViews(grid) {
  const builtIn = [
    { name: _("All products"), query: "" },
    { name: _("Refused or held"), query: "filter=publication=refused|held" },
    { name: _("Not for sale"), query: "filter=not_for_sale!=" },
    { name: _("With suggestions"), query: "filter=has_suggestions=1" },
    { name: _("Stock"), query: `sort=qty&columns=${stockColumns()}` },
    { name: _("Incomplete"), query: "filter=completeness<=99&sort=completeness" },
  ];
  let saved = [];

  const isShown = ({ query }) => writeView(readView(query)) === writeView(grid.view);

  function show() {
    const views = [...builtIn, ...saved];
    byId("view-name").textContent = views.findLast(isShown)?.name ?? _("Custom view");
    byId("view-choices").replaceChildren(...views.map(choice));
  }

  function choice(view) {
    const onclick = () => grid.change(readView(view.query));
    const name = element("span", { className: "text-truncate" }, view.name);
    const open = element(
      "button",
      { type: "button", className: "dropdown-item", onclick },
      name,
      isShown(view) && icon("check2"),
    );

    const label = _("Delete the view %(name)s", view);
    return element(
      "li",
      {},
      open,
      view.id && canWrite && iconButton("trash3", label, () => remove(view)),
    );
  }

  async function remove(view) {
    if (!(await confirmAction(_("Delete the view “%(name)s” for everyone?", view), _("Delete"))))
      return;
    await api("DELETE", `/api/views/${view.id}`).then(load, (error) => toast(error.message, "bad"));
  }

  async function load() {
    ({ views: saved } = await api("GET", "/api/views"));
    show();
  }

  grid.addEventListener("view", () => {
    if (canWrite) byId("view-form").elements.query.value = writeView(grid.view);
    show();
  });
  byId("view-form")?.addEventListener("api:done", ({ target }) => {
    target.closest("dialog").close();
    target.elements.name.value = "";
    load();
  });
  load().catch((error) => toast(error.message, "bad"));
}
