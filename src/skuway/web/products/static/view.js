// What the grid shows, kept in the address so that it can be bookmarked and sent to a colleague.

export const DEFAULT_COLUMNS = ["name", "price", "status", "qty", "completeness", "publication"];

export function readView(query) {
  const parameters = new URLSearchParams(query);
  return {
    search: parameters.get("search") ?? "",
    filters: parameters.getAll("filter"),
    store: parameters.get("store") ?? "admin",
    sort: parameters.get("sort") ?? "",
    columns: parameters.get("columns")?.split(",").filter(Boolean) ?? DEFAULT_COLUMNS,
  };
}

/** Return the query string of a view, without the parts that are as by default. */
export function writeView(view) {
  const parameters = new URLSearchParams();

  if (view.search) parameters.set("search", view.search);
  for (const filter of view.filters) parameters.append("filter", filter);
  if (view.store !== "admin") parameters.set("store", view.store);
  if (view.sort) parameters.set("sort", view.sort);
  if (view.columns.join() !== DEFAULT_COLUMNS.join()) parameters.set("columns", view.columns);

  return parameters.toString().replaceAll("%2C", ",");
}

/** Split a filter such as `price>=100` into its field's code, its operator and its value. */
export function splitFilter(filter) {
  const [, code, operator, value] = /^([\w:@.-]*)(!=|!~|>=|<=|=|~|)(.*)$/s.exec(filter);
  return { code, operator, value };
}

/** Return the sort that a click on a column's title leads to: up, down, then none. */
export function nextSort(sort, code) {
  if (sort === code) return `-${code}`;
  return sort === `-${code}` ? "" : code;
}
