// What a shopper chooses or gets with a product: custom options, bundle options and downloads.

import { _ } from "/static/scripts/shell.js";
import { PART_NAMES } from "./differences.js";
import { panel } from "./dom.js";
import { stores } from "./layout.js";
import { boxEditor, editablePart, tableEditor } from "./list-editor.js";

const choices = (labels) => Object.entries(labels).map(([value, label]) => ({ value, label }));

const WITH_CHOICES = {
  drop_down: _("Dropdown"),
  radio: _("Radio buttons"),
  checkbox: _("Checkboxes"),
  multiple: _("Multiple select"),
};
const OPTION_TYPES = choices({
  ...WITH_CHOICES,
  field: _("Line of text"),
  area: _("Long text"),
  file: _("File"),
  date: _("Date"),
  date_time: _("Date and time"),
  time: _("Time of day"),
});
const BUNDLE_TYPES = choices({
  select: WITH_CHOICES.drop_down,
  radio: WITH_CHOICES.radio,
  checkbox: WITH_CHOICES.checkbox,
  multi: WITH_CHOICES.multiple,
});

const REQUIRED = { key: "required", label: _("Required"), kind: "checkbox" };
const PRICE = { key: "price", label: _("Extra price"), kind: "amount" };
const IS_PERCENT = { key: "price_is_percent", label: _("In %%"), kind: "checkbox" };
const SKU = { key: "sku", label: _("SKU"), kind: "text" };

export function optionsForm(draft) {
  const { type_id, values } = draft.product;
  const isPricedByItems = type_id === "bundle" && values.price_type !== 1;
  const parts = {
    bundle: type_id === "bundle" && bundleOptions,
    download_links: type_id === "downloadable" && downloadLinks,
    download_samples: type_id === "downloadable" && downloadSamples,
    // Magento offers no custom options on these.
    custom_options: type_id !== "grouped" && !isPricedByItems && customOptions,
  };

  return Object.entries(parts)
    .filter(([, editor]) => editor)
    .map(([name, editor]) =>
      panel(
        PART_NAMES[name],
        editor(editablePart(draft, name), titleColumns(draft.store), isPricedByItems),
      ),
    );
}

/** In a store view, its own title stands beside the default one. */
function titleColumns(store) {
  const title = { key: "title", label: _("Title"), kind: "text", required: true };
  if (store === "admin") return [title];

  const own = {
    label: `${title.label} (${stores.get(store).name})`,
    kind: "text",
    get: (row) => row.titles?.[store],
    set: (row, value) => (row.titles = { ...row.titles, [store]: value }),
    blankFor: (row) => row.title,
  };
  return [title, own];
}

function customOptions({ rows, onChange }, titles) {
  const type = {
    key: "type",
    label: _("Kind"),
    kind: "select",
    options: OPTION_TYPES,
    required: true,
  };
  const longest = { key: "max_characters", label: _("Most characters"), kind: "integer", none: 0 };
  const extensions = { key: "file_extension", label: _("File extensions"), kind: "text" };
  const ofType = { field: [longest], area: [longest], file: [extensions] };

  const columns = (option) => [
    ...titles,
    type,
    REQUIRED,
    ...(option.type in WITH_CHOICES
      ? []
      : [PRICE, IS_PERCENT, SKU, ...(ofType[option.type] ?? [])]),
  ];
  const below = (option) =>
    option.type in WITH_CHOICES &&
    tableEditor({
      rows: option.choices,
      columns: [...titles, PRICE, IS_PERCENT, SKU],
      label: _("Choices"),
      addLabel: _("Add a choice"),
      blank: () => ({ title: null }),
      isOrdered: true,
      onChange,
    });

  const blank = () => ({ title: null, type: "drop_down", required: true, choices: [] });
  return boxEditor({ rows, columns, below, blank, onChange, addLabel: _("Add a custom option") });
}

function bundleOptions({ rows, onChange }, titles, isPricedByItems) {
  const type = {
    key: "type",
    label: _("Kind"),
    kind: "select",
    options: BUNDLE_TYPES,
    required: true,
  };
  const below = (option) =>
    tableEditor({
      rows: option.selections,
      columns: [
        { ...SKU, required: true },
        { key: "quantity", label: _("Quantity"), kind: "number", required: true },
        ...(isPricedByItems ? [] : [{ ...PRICE, none: 0 }, IS_PERCENT]),
        { key: "is_default", label: _("Preselected"), kind: "checkbox" },
        { key: "can_change_quantity", label: _("Shopper sets quantity"), kind: "checkbox" },
      ],
      label: _("Products"),
      addLabel: _("Add a product"),
      blank: () => ({ sku: null, quantity: 1 }),
      isOrdered: true,
      onChange,
    });

  const columns = () => [...titles, type, REQUIRED];
  const blank = () => ({ title: null, type: "select", required: true, selections: [] });
  return boxEditor({ rows, columns, below, blank, onChange, addLabel: _("Add a bundle option") });
}

/** A download has either a URL or a file in the shop, so giving a URL lets go of the file. */
function urlColumn(key, fileKey, label) {
  return {
    key,
    label,
    kind: "text",
    set: (row, url) => Object.assign(row, { [key]: url }, url && { [fileKey]: null }),
    blankFor: (row) => row[fileKey] ?? "https://",
  };
}

function downloadLinks(part, titles) {
  const columns = () => [
    ...titles,
    urlColumn("url", "file", _("URL")),
    { key: "price", label: _("Extra price"), kind: "price" },
    {
      key: "downloads",
      label: _("Most downloads"),
      kind: "integer",
      none: 0,
      blank: _("Unlimited"),
    },
    urlColumn("sample_url", "sample_file", _("Sample’s URL")),
  ];
  const blank = () => ({ title: null });
  return boxEditor({ ...part, columns, blank, addLabel: _("Add a download") });
}

function downloadSamples(part, titles) {
  const columns = () => [...titles, urlColumn("url", "file", _("URL"))];
  const blank = () => ({ title: null });
  return boxEditor({ ...part, columns, blank, addLabel: _("Add a sample") });
}
