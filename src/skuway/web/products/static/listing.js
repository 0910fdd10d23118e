import { api } from "/static/scripts/shell.js";

const SKUS_IN_A_CALL = 100;

/**
 * The products that a view matches, loaded a page at a time.
 *
 * Events: "load" for another view, "extend" for a further page, "update" for changed products,
 * and "count" once the total is known.
 */
export class Listing extends EventTarget {
  products = [];
  total = null;
  /** The view that the products are of, which stays while another one loads. */
  view = null;
  #next = null;
  #loadingMore = null;
  #calls = new AbortController();

  get hasMore() {
    return this.#next !== null;
  }

  async load(view) {
    this.#calls.abort();
    this.#calls = new AbortController();
    this.#next = null;

    const page = await this.#page(view);
    this.view = view;
    this.products = page.products;
    this.#next = page.next;
    this.total = this.hasMore ? null : page.products.length;
    this.dispatchEvent(new Event("load"));
  }

  /** Counting a large catalog takes longer than listing a page, so it comes afterwards. */
  async count() {
    this.total ??= (await this.#get("/api/product-count", this.view)).count;
    this.dispatchEvent(new Event("count"));
  }

  async loadAtLeast(count) {
    while (this.hasMore && this.products.length < count) {
      this.#loadingMore ??= this.#loadMore().finally(() => (this.#loadingMore = null));
      await this.#loadingMore;
    }
  }

  /** Read these products again, and keep them where they are in the list. */
  async refresh(skus) {
    if (!skus.length) return;

    const { view } = this;
    const fresh = await fetchProducts(skus, view);
    if (view !== this.view) return;

    const earlier = this.products;
    this.products = earlier.map((product) => newer(product, fresh.get(product.sku)));
    if (this.products.some((product, row) => product !== earlier[row])) {
      this.dispatchEvent(new Event("update"));
    }
  }

  async #loadMore() {
    const page = await this.#page(this.view, { after: this.#next });

    // An edit can move a product that is listed already into a later page.
    const listed = new Set(this.products.map(({ sku }) => sku));
    this.products = [...this.products, ...page.products.filter(({ sku }) => !listed.has(sku))];
    this.#next = page.next;
    this.dispatchEvent(new Event("extend"));
  }

  #page(view, more = {}) {
    return this.#get("/api/products", view, {
      sort: view.sort || "sku",
      columns: view.columns,
      ...more,
    });
  }

  #get(path, { search, filters, store }, more = {}) {
    const query = new URLSearchParams({ search, store, ...more });
    for (const filter of filters) query.append("filter", filter);
    return api("GET", `${path}?${query}`, undefined, { signal: this.#calls.signal });
  }
}

/** Return, by SKU, these products as the catalog holds them now. */
export async function fetchProducts(skus, { store, columns }) {
  const found = new Map();

  for (let start = 0; start < skus.length; start += SKUS_IN_A_CALL) {
    const query = new URLSearchParams({ store, columns });
    for (const sku of skus.slice(start, start + SKUS_IN_A_CALL)) query.append("sku", sku);

    const { products } = await api("GET", `/api/products?${query}`);
    for (const product of products) found.set(product.sku, product);
  }
  return found;
}

function newer(product, fresh) {
  const isSame = !fresh || JSON.stringify(fresh) === JSON.stringify(product);
  return isSame || fresh.version < product.version ? product : fresh;
}
