// The shop's fields and store views, which the server puts in the page.

const layout = JSON.parse(document.getElementById("layout").textContent);

export const canWrite = layout.can_write;
export const fields = new Map(layout.fields.map((field) => [field.code, field]));
export const stores = new Map(layout.stores.map((store) => [store.code, store]));

export const families = new Map(layout.families.map((family) => [family.id, family]));
export const imageRoles = layout.image_roles;

const familyCodes = new Map(
  layout.families.map(({ id, groups }) => [
    id,
    new Set(groups.flatMap(({ attributes }) => attributes)),
  ]),
);

/** Tell whether a product has this field: it must be in its family and suit its type. */
export function appliesTo(field, product) {
  if (!field.is_attribute) return true;
  if (field.applies_to.length && !field.applies_to.includes(product.type_id)) return false;
  return familyCodes.get(product.attribute_set_id)?.has(field.code) ?? true;
}

export function isEditable(field, product) {
  return canWrite && field.is_attribute && appliesTo(field, product);
}

export function valueOf(field, product) {
  return (field.is_attribute ? product.values[field.code] : product[field.code]) ?? null;
}

/** Return the store view that an edit made in `store` belongs to. */
export function storeFor(field, store) {
  return field.scope === "global" ? "admin" : store;
}

export function productPage(sku, store = "admin") {
  const query = store === "admin" ? "" : `?${new URLSearchParams({ store })}`;
  return `/products/${encodeURIComponent(sku)}${query}`;
}
