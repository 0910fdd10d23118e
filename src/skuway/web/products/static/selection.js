import { _ } from "/static/scripts/shell.js";
import { element } from "./dom.js";

/** The ticked products: some SKUs, or all that the view matches, listed or not, but for some. */
export class Selection extends EventTarget {
  isEverything = false;
  /** The ticked SKUs, or with `isEverything` the unticked ones. */
  #marked = new Set();

  allBox = element("input", {
    type: "checkbox",
    className: "form-check-input",
    ariaLabel: _("Select all matching products"),
    onchange: () => this.#set([], this.isEmpty),
  });

  get skus() {
    return this.isEverything ? [] : [...this.#marked];
  }

  get exceptSkus() {
    return this.isEverything ? [...this.#marked] : [];
  }

  get isEmpty() {
    return !this.isEverything && this.#marked.size === 0;
  }

  /** Return how many are ticked, or null while that depends on a total that is not known. */
  countOf(total) {
    if (!this.isEverything) return this.#marked.size;
    return total === null ? null : total - this.#marked.size;
  }

  has(sku) {
    return this.isEverything !== this.#marked.has(sku);
  }

  clear() {
    this.#set([], false);
  }

  /** Tick these products, or untick them if they are all ticked. */
  toggle(products) {
    const marked = new Set(this.#marked);
    const areTicked = products.every(({ sku }) => this.has(sku));

    for (const { sku } of products) {
      if (areTicked === this.isEverything) marked.add(sku);
      else marked.delete(sku);
    }
    this.#set(marked, this.isEverything);
  }

  #set(marked, isEverything) {
    this.#marked = new Set(marked);
    this.isEverything = isEverything;
    this.allBox.checked = isEverything;
    this.allBox.indeterminate = this.#marked.size > 0;
    this.dispatchEvent(new Event("change"));
  }
}
