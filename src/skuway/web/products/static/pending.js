/**
 * The cells that were edited and not saved yet, with undo and redo.
 *
 * An edit is `{sku, version, store, code, value}`. `version` is that of the product which the
 * person saw. An edit that could not be read has `text` and `error` in place of `value`.
 * Edits outlive a search, a sort and a change of store view.
 */
export class PendingEdits extends EventTarget {
  #edits = new Map();
  #undone = [];
  #done = [];

  get size() {
    return this.#edits.size;
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  all() {
    return [...this.#edits.values()];
  }

  find(sku, store, code) {
    return this.#edits.get(key({ sku, store, code }));
  }

  /** Make edits as one step of undo. One marked `unchanged` takes its cell's edit back. */
  apply(edits) {
    const next = new Map(this.#edits);
    for (const edit of edits) {
      if (edit.unchanged) next.delete(key(edit));
      else next.set(key(edit), edit);
    }
    if (edits.every((edit) => next.get(key(edit)) === this.#edits.get(key(edit)))) return;

    this.#done.push(this.#edits);
    this.#undone = [];
    this.#show(next);
  }

  undo() {
    if (!this.canUndo) return;
    this.#undone.push(this.#edits);
    this.#show(this.#done.pop());
  }

  redo() {
    if (!this.canRedo) return;
    this.#done.push(this.#edits);
    this.#show(this.#undone.pop());
  }

  /** Keep only these edits. Undo ends here, since it cannot take back what was saved. */
  reset(edits = []) {
    this.#done = [];
    this.#undone = [];
    this.#show(new Map(edits.map((edit) => [key(edit), edit])));
  }

  #show(edits) {
    this.#edits = edits;
    this.dispatchEvent(new Event("change"));
  }
}

/** Return edits as the rows that the save route takes: one for each product and store view. */
export function toRows(edits) {
  const rows = new Map();

  for (const { sku, version, store, code, value } of edits) {
    const place = JSON.stringify([sku, store]);
    const row = rows.get(place) ?? { sku, version };
    rows.set(place, row);

    row.version = Math.min(row.version, version);
    if (store !== "admin") row.store = store;
    if (code === "status" && value !== null) row.is_enabled = value === 1;
    else row.values = { ...row.values, [code]: value };
  }
  return [...rows.values()];
}

function key({ sku, store, code }) {
  return JSON.stringify([sku, store, code]);
}
