// The bar that holds the unsaved edits: their count, undo, discard and save.

import { _, confirmAction, ngettext, toast } from "/static/scripts/shell.js";
import { byId } from "./dom.js";
import { guardUnsavedEdits } from "./unsaved.js";
import { save } from "./saving.js";

const PATIENCE_MILLISECONDS = 3000;

export function setUpEditBar(grid, sheet, editing, onSaved) {
  const { pending } = grid;

  function show() {
    byId("edit-bar").hidden = !grid.isEditing;
    byId("start-editing").hidden = grid.isEditing;
    byId("undo").disabled = grid.isSaving || !pending.canUndo;
    byId("redo").disabled = grid.isSaving || !pending.canRedo;
    byId("discard").disabled = grid.isSaving;
    byId("save").disabled = pending.size === 0;
    byId("save").ariaBusy = grid.isSaving;
    byId("edit-count").textContent = status(grid);
  }

  async function saveEdits() {
    // Taking the focus ends the edit of an open cell.
    sheet.focus();
    if (grid.isSaving || !pending.size) return;

    const started = Date.now();
    const onWait = ({ state }) => {
      if (state === "running" || Date.now() - started < PATIENCE_MILLISECONDS) return;
      byId("edit-count").textContent = _("Your changes are queued, and wait for a worker.");
    };

    await save(grid, onWait).catch((error) => toast(error.message, "bad"));
    if (!pending.size) grid.stopEditing();
    onSaved();
  }

  async function discard() {
    const question = ngettext(
      "Discard %(num)s unsaved change?",
      "Discard %(num)s unsaved changes?",
      pending.size,
    );
    if (pending.size && !(await confirmAction(question, _("Discard")))) return;

    pending.reset();
    grid.stopEditing();
    sheet.focus();
  }

  const inSheet = (action) => () => {
    action();
    sheet.focus();
  };
  byId("start-editing").onclick = inSheet(() => {
    grid.startEditing();
    if (sheet.range.active.column === 0) sheet.move(0, 1);
  });
  byId("undo").onclick = inSheet(() => pending.undo());
  byId("redo").onclick = inSheet(() => pending.redo());
  byId("fill-down").onclick = inSheet(() => editing.fillDown());
  byId("discard").onclick = discard;
  byId("save").onclick = saveEdits;

  pending.addEventListener("change", show);
  grid.addEventListener("mode", show);
  guardUnsavedEdits(() => pending.size > 0, saveEdits);
}

function status({ pending, isSaving }) {
  if (isSaving) return _("Saving…");
  if (!pending.size) return _("Type in a cell, or paste from a spreadsheet.");

  const wrong = pending.all().filter(({ error, refusal }) => error || refusal).length;
  const unsaved = ngettext("%(num)s unsaved change", "%(num)s unsaved changes", pending.size);
  return wrong
    ? `${unsaved} · ${ngettext("%(num)s to correct", "%(num)s to correct", wrong)}`
    : unsaved;
}
