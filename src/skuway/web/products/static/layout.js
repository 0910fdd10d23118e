// The shop's fields and store views, which the server puts in the page.

import { _ } from "/static/scripts/shell.js";

const layout = JSON.parse(document.getElementById("layout").textContent);

export const canWrite = layout.can_write;
export const stores = new Map(layout.stores.map((store) => [store.code, store]));
export const attributeSets = new Map(layout.families.map((set) => [set.id, set]));
export const imageRoles = layout.image_roles;
export const customerGroups = layout.customer_groups;
export const fixedTaxes = layout.fixed_taxes;
export const numberSpelling = layout.number_spelling;

export const fields = new Map(
  layout.fields.map((field) => {
    const isSetting = field.stock_column && !field.required && !field.source;
    const blank = isSetting ? _("As set for the shop") : undefined;
    return [field.code, { ...field, attribute: field.code, blank }];
  }),
);

/** The fields, and those such as `name@fr` that show one store view beside the others. */
export const columnFields = new Map([
  ...fields,
  ...[...fields.values()].flatMap(inStoreViews).map((field) => [field.code, field]),
]);

const codesBySet = new Map(
  layout.families.map(({ id, groups }) => [
    id,
    new Set(groups.flatMap(({ attributes }) => attributes)),
  ]),
);

function inStoreViews(field) {
  const views = field.scope === "global" ? [] : layout.stores;
  return views
    .filter(({ code }) => code !== "admin")
    .map(({ code, name }) => ({
      ...field,
      code: `${field.code}@${code}`,
      store: code,
      label: `${field.label} (${name})`,
    }));
}

export function isInSet(code, attributeSetId) {
  return codesBySet.get(attributeSetId)?.has(code) ?? true;
}

/** Tell whether a product has this field: it must be in its attribute set and suit its type. */
export function appliesTo(field, product) {
  if (!field.is_attribute) return true;
  if (field.applies_to.length && !field.applies_to.includes(product.type_id)) return false;
  return Boolean(field.stock_column) || isInSet(field.attribute, product.attribute_set_id);
}

/** Return the attributes by which the variants of a product in this set may differ. */
export function axesOf(attributeSetId) {
  const variant = { attribute_set_id: attributeSetId, type_id: "simple" };
  return [...fields.values()].filter((field) => field.can_be_axis && appliesTo(field, variant));
}

export function isEditable(field, product) {
  return canWrite && field.is_attribute && appliesTo(field, product);
}

export function valueOf(field, product) {
  const value = field.is_attribute ? product.values[field.code] : product[field.code];
  return typeof value === "boolean" ? Number(value) : (value ?? null);
}

/** Return the store view that an edit made in `store` belongs to. */
export function storeFor(field, store) {
  return field.scope === "global" ? "admin" : (field.store ?? store);
}

/** Return the store view in whose currency a field's prices are on this page. */
export function priceStore(field) {
  const asked = field.store ?? new URLSearchParams(location.search).get("store");
  return stores.get(asked) ?? stores.get("admin");
}

/** Return the other store views that share a website's value with this one. */
export function viewsSharing(field, store) {
  if (field.scope !== "website" || store === "admin") return [];
  const { website_id } = stores.get(store);
  return layout.stores.filter((other) => other.website_id === website_id && other.code !== store);
}

/** A browser reads `..` in a path as a move, even escaped. The server ignores a space after it. */
export function skuInPath(sku) {
  return encodeURIComponent(/^\.\.?$/.test(sku) ? `${sku} ` : sku);
}

export function productPage(sku, store = "admin") {
  const query = store === "admin" ? "" : `?${new URLSearchParams({ store })}`;
  return `/products/${skuInPath(sku)}${query}`;
}
