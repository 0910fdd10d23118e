// The products page: this joins the grid's parts.

import { _, ngettext, toast } from "/static/scripts/shell.js";
import { BulkAction, productCount } from "./bulk-action.js";
import { gridColumns, remarkOn } from "./cells.js";
import { setUpColumns } from "./columns.js";
import { byId, whenIdle } from "./dom.js";
import { setUpEditBar } from "./edit-bar.js";
import { CellEditing } from "./editing.js";
import { setUpFilters } from "./filters.js";
import { Grid } from "./grid.js";
import { canWrite } from "./layout.js";
import { setUpNewProduct } from "./new-product.js";
import { isOnItsWay, keepLooking } from "./publication.js";
import { setUpSavedViews } from "./saved-views.js";
import { showScheduled } from "./scheduled.js";
import { Sheet } from "./sheet.js";
import { nextSort } from "./view.js";

const ROWS_AHEAD = 50;

const grid = new Grid();
const sheet = new Sheet(byId("sheet"));
const editing = new CellEditing(grid, sheet);
const { listing, pending, selection } = grid;
const search = byId("search");
let drawnColumns = "";

async function load() {
  const { view } = grid;
  if (search.value.trim() !== view.search) search.value = view.search;
  byId("store").value = view.store;
  byId("grid").ariaBusy = "true";

  try {
    await listing.load(view);
    await listing.count();
  } catch (error) {
    if (error.name === "AbortError") return;
    byId("load-error").textContent = error.message;
    showState("error");
  }
}

function showLoaded() {
  const { columns, sort, search, filters } = listing.view;
  if (drawnColumns !== `${columns} ${sort}`) {
    const focused = document.activeElement.id;
    drawnColumns = `${columns} ${sort}`;
    sheet.setColumns(
      gridColumns(grid, (code) => grid.change({ sort: nextSort(grid.view.sort, code) })),
    );
    if (focused) byId(focused)?.focus();
  }

  grid.narrow(null);
  selection.clear();
  if (listing.products.length) showState(null);
  else showState(search || filters.length ? "no-match" : "empty");
}

function showState(name) {
  byId("grid").ariaBusy = null;
  for (const state of document.querySelectorAll("[data-state]"))
    state.hidden = state.dataset.state !== name;
}

function showCount() {
  const ticked = selection.countOf(listing.total);
  const total = listing.total === null ? _("Counting…") : productCount(listing.total);
  const selected = ticked ? ngettext("%(num)s selected", "%(num)s selected", ticked) : "";

  byId("count").textContent = [total, selected].filter(Boolean).join(" · ");
  showExportLink();
}

function showExportLink() {
  const query = new URLSearchParams(location.search);
  for (const sku of selection.skus) query.append("sku", sku);
  for (const sku of selection.exceptSkus) query.append("except", sku);
  byId("export").search = query;
}

function showRemark() {
  const { active } = sheet.range;
  const remark = grid.products[active.row] && active.column >= 0 ? remarkOn(grid.cell(active)) : "";
  byId("remark").textContent = byId("remark").title = remark;
}

function repaint() {
  sheet.repaint();
  showRemark();
}

function loadAhead() {
  if (grid.isNarrowed) return;
  listing.loadAtLeast(Math.max(0, ...sheet.drawnRows) + ROWS_AHEAD).catch((error) => {
    if (error.name !== "AbortError" && !document.querySelector(".toast-message"))
      toast(error.message, "bad");
  });
}

function lookAtRowsOnTheirWay() {
  const drawn = sheet.drawnRows.map((row) => grid.products[row]).filter(Boolean);
  return listing.refresh(drawn.filter(isOnItsWay).map(({ sku }) => sku));
}

function setUpSearch() {
  const searchNow = () => {
    const text = search.value.trim();
    // Typing on makes one step of the browser's history, not one for each letter.
    if (text !== grid.view.search)
      grid.change({ search: text }, { replace: grid.view.search !== "" });
  };
  search.oninput = whenIdle(searchNow);
  search.onkeydown = ({ key }) => {
    if (key === "Enter") searchNow();
    if (key === "ArrowDown") sheet.focus();
  };

  document.addEventListener("keydown", (event) => {
    if (
      event.key !== "/" ||
      event.defaultPrevented ||
      event.target.closest("input, textarea, select")
    )
      return;
    event.preventDefault();
    search.focus();
    search.select();
  });
}

await sheet.ready;
const hurry = keepLooking(lookAtRowsOnTheirWay);

grid.addEventListener("view", load);
grid.addEventListener("rows", () => sheet.setRows(grid.products.length).then(showRemark));
listing.addEventListener("load", showLoaded);
listing.addEventListener("extend", () => grid.isNarrowed || sheet.extendRows(grid.products.length));
listing.addEventListener("update", repaint);
listing.addEventListener("count", showCount);
pending.addEventListener("change", repaint);
selection.addEventListener("change", repaint);
selection.addEventListener("change", showCount);
sheet.addEventListener("select", showRemark);
sheet.addEventListener("scroll", loadAhead);

byId("store").onchange = ({ target }) => grid.change({ store: target.value });
byId("retry").onclick = load;
for (const button of document.querySelectorAll("[data-show-all]")) {
  button.onclick = () => grid.change({ search: "", filters: [], sort: "" });
}
addEventListener("popstate", () => grid.followAddress());

setUpSearch();
setUpFilters(grid);
setUpColumns(grid);
setUpSavedViews(grid);
if (canWrite) {
  setUpEditBar(grid, sheet, editing, hurry);
  setUpNewProduct();
  new BulkAction(grid, () => load().then(hurry), showScheduled);
}
showScheduled().catch((error) => toast(error.message, "bad"));
grid.followAddress();
