import { _ } from "/static/scripts/shell.js";
import { element } from "./dom.js";

/** The ticked products: some SKUs, or everything that the view matches, listed or not. */
export class Selection extends EventTarget {
  isEverything = false;
  #skus = new Set();

  allBox = element("input", {
    type: "checkbox",
    className: "form-check-input",
    ariaLabel: _("Select all matching products"),
    onchange: () => this.#set([], this.isEmpty),
  });

  get skus() {
    return [...this.#skus];
  }

  get isEmpty() {
    return !this.isEverything && this.#skus.size === 0;
  }

  has(sku) {
    return this.isEverything || this.#skus.has(sku);
  }

  clear() {
    this.#set([], false);
  }

  /** Tick these products, or untick them if they are all ticked. */
  toggle(products, listed) {
    const skus = new Set(this.isEverything ? listed.map(({ sku }) => sku) : this.#skus);
    const areTicked = products.every(({ sku }) => skus.has(sku));

    for (const { sku } of products) {
      if (areTicked) skus.delete(sku);
      else skus.add(sku);
    }
    this.#set(skus, false);
  }

  #set(skus, isEverything) {
    this.#skus = new Set(skus);
    this.isEverything = isEverything;
    this.allBox.checked = isEverything;
    this.allBox.indeterminate = this.#skus.size > 0;
    this.dispatchEvent(new Event("change"));
  }
}
