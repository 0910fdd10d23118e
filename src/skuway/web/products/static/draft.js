import { namesField } from "./differences.js";
import { isSameValue } from "./values.js";

/**
 * A product as it was loaded, and what has been changed on its page since.
 *
 * A part is a list, named as in differences: `images`, `category_ids`, `links.related`.
 */
export class Draft extends EventTarget {
  /** By attribute code: `{value}`, or `{text, error}`. */
  values = new Map();
  #parts = new Map();

  constructor(product, store) {
    super();
    this.product = product;
    this.store = store;
    this.version = product.version;
  }

  get size() {
    return this.values.size + this.#parts.size;
  }

  /** Pass null to take an edit back. */
  setValue(code, reading) {
    if (reading) this.values.set(code, reading);
    else this.values.delete(code);
    this.dispatchEvent(new Event("change"));
  }

  part(name) {
    return this.#parts.get(name) ?? this.#saved(name);
  }

  setPart(name, list) {
    const isUnordered = name.endsWith("_ids");
    const saved = this.#saved(name);

    if (isUnordered ? isSameValue(list, saved) : JSON.stringify(list) === JSON.stringify(saved)) {
      this.#parts.delete(name);
    } else {
      this.#parts.set(name, list);
    }
    this.dispatchEvent(new Event("change"));
  }

  drop(field) {
    for (const code of this.values.keys()) if (namesField(field, code)) this.values.delete(code);
    this.#parts.delete(field);
  }

  toBody() {
    const values = Object.fromEntries([...this.values].map(([code, { value }]) => [code, value]));
    const body = { version: this.version, store: this.store, values, links: {} };

    for (const [name, list] of this.#parts) {
      if (name.startsWith("links.")) body.links[linkType(name)] = list;
      else body[name] = name === "images" ? list.map(({ preview, ...image }) => image) : list;
    }
    return body;
  }

  #saved(name) {
    return (
      (name.startsWith("links.") ? this.product.links[linkType(name)] : this.product[name]) ?? []
    );
  }
}

function linkType(name) {
  return name.slice("links.".length);
}
