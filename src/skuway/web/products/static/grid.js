import { columnFields, isEditable, storeFor, stores, valueOf } from "./layout.js";
import { Listing } from "./listing.js";
import { PendingEdits } from "./pending.js";
import { Selection } from "./selection.js";
import { isSameValue } from "./values.js";
import { readView, writeView } from "./view.js";

/**
 * What the grid's parts share: the view, its products, the ticked ones and the unsaved edits.
 *
 * Events: "view" when another view is asked for, "rows" when other rows are to be shown, and
 * "mode" when editing or saving starts or ends.
 */
export class Grid extends EventTarget {
  listing = new Listing();
  pending = new PendingEdits();
  selection = new Selection();
  view = knownParts(readView(location.search));
  isSaving = false;
  #wantsToEdit = false;
  /** While the ticked products are being edited, their SKUs: no others are shown. */
  #only = null;
  #shown = { from: null, products: [] };

  get fields() {
    return ["sku", ...this.listing.view.columns].map((code) => columnFields.get(code));
  }

  get products() {
    const { products } = this.listing;
    if (!this.#only) return products;

    if (this.#shown.from !== products) {
      this.#shown = { from: products, products: products.filter(({ sku }) => this.#only.has(sku)) };
    }
    return this.#shown.products;
  }

  get isNarrowed() {
    return this.#only !== null;
  }

  get isEditing() {
    return this.#wantsToEdit || this.pending.size > 0;
  }

  /** Show the view with these parts changed, and put it in the address. */
  change(parts, { replace = false } = {}) {
    const query = writeView({ ...this.view, ...parts });
    history[replace ? "replaceState" : "pushState"](
      null,
      "",
      query ? `?${query}` : location.pathname,
    );
    this.followAddress();
  }

  followAddress() {
    this.view = knownParts(readView(location.search));
    this.dispatchEvent(new Event("view"));
  }

  startEditing() {
    this.#wantsToEdit = true;
    if (this.selection.skus.length) this.narrow(new Set(this.selection.skus));
    this.dispatchEvent(new Event("mode"));
  }

  stopEditing() {
    this.#wantsToEdit = false;
    if (this.#only) this.narrow(null);
    this.dispatchEvent(new Event("mode"));
  }

  setSaving(isSaving) {
    this.isSaving = isSaving;
    this.dispatchEvent(new Event("mode"));
  }

  narrow(skus) {
    this.#only = skus;
    this.#shown = { from: null, products: [] };
    this.dispatchEvent(new Event("rows"));
  }

  /** Return all about a cell. `value` is what it shows, and `saved` what the catalog holds. */
  cell({ row, column }) {
    const product = this.products[row];
    const field = this.fields[column];
    const store = storeFor(field, this.listing.view.store);
    const edit = this.pending.find(product.sku, store, field.attribute);
    const saved = valueOf(field, product);

    const value = edit && !edit.error ? edit.value : saved;
    const isInherited = product.inherited.includes(field.code);
    return { product, field, store, edit, saved, value, isInherited };
  }

  /** Edit cells as one step of undo, given `[cell, reading]` pairs. Read-only ones are skipped. */
  write(entries) {
    if (this.isSaving) return;

    const editable = entries.filter(([{ field, product }]) => isEditable(field, product));
    this.pending.apply(editable.map(([cell, reading]) => toEdit(cell, reading)));
  }
}

function toEdit({ product, field, store, edit, saved, isInherited }, reading) {
  const isBlank = reading.value === null || reading.text === "";
  const unchanged = isBlank
    ? isInherited || saved === null
    : !reading.error && isSameValue(reading.value, saved);

  // Emptying a store view's cell goes back to the default value, even where one is required.
  const content = isBlank && store !== "admin" ? { value: null } : reading;
  const version = edit?.version ?? product.version;
  return { sku: product.sku, version, store, code: field.attribute, unchanged, ...content };
}

/** A bookmark may name a column or store view that the shop has since lost. */
function knownParts(view) {
  const columns = [...new Set(view.columns)].filter(
    (code) => code !== "sku" && columnFields.has(code),
  );
  return { ...view, columns, store: stores.has(view.store) ? view.store : "admin" };
}
