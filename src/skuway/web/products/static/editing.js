// Working in the cells as in a spreadsheet: keys, clicks, copy, paste and fill down.

import { _, ngettext, toast } from "/static/scripts/shell.js";
import { openEditor } from "./cell-editor.js";
import { formatRange, parseRange } from "./clipboard.js";
import { canWrite, isEditable, productPage } from "./layout.js";
import { switchValues, tryReading, valueText } from "./values.js";

const FAR = 1e9;

export class CellEditing {
  #lastTicked = 0;

  constructor(grid, sheet) {
    this.grid = grid;
    this.sheet = sheet;

    sheet.element.addEventListener("keydown", (event) => this.#onKey(event));
    sheet.element.addEventListener("click", (event) => this.#onClick(event));
    sheet.element.addEventListener("dblclick", ({ target }) => {
      const place = sheet.placeOf(target);
      if (place?.column > 0 && !target.closest(".toggle")) this.open();
    });

    const whenFocused = (handle) => (event) => {
      if (document.activeElement !== sheet.element || !sheet.rowCount) return;
      event.preventDefault();
      handle(event.clipboardData);
    };
    document.addEventListener(
      "copy",
      whenFocused((data) => data.setData("text/plain", this.#copied())),
    );
    document.addEventListener(
      "paste",
      whenFocused((data) => this.#paste(data.getData("text/plain"))),
    );
  }

  /** Edit the active cell. */
  open(typed = "") {
    const { grid, sheet } = this;
    const cell = grid.cell(sheet.range.active);
    const { product, field, edit, value } = cell;

    if (field.code === "sku" && !typed)
      return location.assign(productPage(product.sku, grid.view.store));
    if (!isEditable(field, product) || grid.isSaving) return;
    if (field.kind === "boolean") return this.#flip(cell, typed);

    sheet.reveal(sheet.range.active);
    const done = (reading, step) => {
      if (reading) grid.write([[cell, reading]]);
      if (!step) return;
      sheet.focus();
      sheet.move(...step);
    };
    openEditor({
      cell: sheet.cellAt(sheet.range.active),
      field,
      value,
      typed: typed || edit?.text,
      done,
    });
  }

  fillDown() {
    const { grid, sheet } = this;
    const reading = ({ edit, value }) =>
      edit?.error ? { text: edit.text, error: edit.error } : { value };
    grid.write(
      sheet.range.fillDown().map(({ from, to }) => [grid.cell(to), reading(grid.cell(from))]),
    );
  }

  #onKey(event) {
    if (event.target !== this.sheet.element || !this.sheet.rowCount) return;

    const action = this.#movement(event) ?? this.#command(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  #movement({ key, ctrlKey, metaKey, shiftKey, altKey }) {
    const isFar = ctrlKey || metaKey;
    const [step, page] = [isFar ? FAR : 1, this.sheet.rowsInView];
    const by = {
      ArrowUp: [-step, 0],
      ArrowDown: [step, 0],
      ArrowLeft: [0, -step],
      ArrowRight: [0, step],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: [isFar ? -FAR : 0, -FAR],
      End: [isFar ? FAR : 0, FAR],
    }[key];
    return by && !altKey ? () => this.sheet.move(...by, { extend: shiftKey }) : null;
  }

  #command(event) {
    const { key, shiftKey } = event;
    const { grid, sheet } = this;

    // AltGr, which types € and @ on a French keyboard, comes as Control and Alt on Windows.
    if ((event.ctrlKey && !event.altKey) || event.metaKey) {
      return {
        a: () => sheet.select({ row: 0, column: 0 }, { row: FAR, column: FAR }),
        d: () => this.fillDown(),
        y: () => grid.isSaving || grid.pending.redo(),
        z: () => grid.isSaving || (shiftKey ? grid.pending.redo() : grid.pending.undo()),
      }[key.toLowerCase()];
    }
    if (key === " ") {
      const isSwitch = canWrite && grid.cell(sheet.range.active).field.kind === "boolean";
      return () =>
        isSwitch && !shiftKey ? this.open() : this.#tick(sheet.range.top, sheet.range.bottom);
    }
    if (key === "Enter" || key === "F2") return () => this.open();
    if (key === "Delete" || key === "Backspace") return () => this.#fill(sheet.range, () => "");
    return key.length === 1 && grid.cell(sheet.range.active).field.is_attribute
      ? () => this.open(key)
      : null;
  }

  #onClick({ target, shiftKey }) {
    const place = this.sheet.placeOf(target);
    if (!place) return;

    if (place.column < 0) {
      const from = shiftKey ? this.#lastTicked : place.row;
      this.#tick(Math.min(from, place.row), Math.max(from, place.row));
      this.#lastTicked = place.row;
    } else if (target.closest(".toggle") && !shiftKey) {
      this.open();
    }
  }

  #tick(top, bottom) {
    const { selection, products } = this.grid;
    selection.toggle(products.slice(top, bottom + 1));
  }

  /** Switch the selected cells of this column to the opposite of the active one. */
  #flip({ field, value }, typed) {
    const { on, off } = switchValues(field);
    const reading = typed ? tryReading(field, typed) : { value: value === on ? off : on };
    if (reading.error) return;

    const cells = this.sheet.range
      .rows()
      .flat()
      .map((place) => this.grid.cell(place));
    this.grid.write(cells.filter((cell) => cell.field === field).map((cell) => [cell, reading]));
  }

  #copied() {
    const textOf = ({ field, edit, value }) => edit?.text ?? valueText(field, value);
    return formatRange(
      this.sheet.range.rows().map((row) => row.map((place) => textOf(this.grid.cell(place)))),
    );
  }

  async #paste(text) {
    const { grid, sheet } = this;
    if (!canWrite || grid.isSaving || !text) return;

    const block = parseRange(text);
    const width = block.reduce((widest, cells) => Math.max(widest, cells.length), 0);
    const target = sheet.range.pasteTarget(block.length, width);
    const textAt = ({ row, column }) =>
      block[(row - target.top) % block.length][(column - target.left) % width] ?? "";

    try {
      if (!grid.isNarrowed) await grid.listing.loadAtLeast(target.bottom + 1);
    } catch (error) {
      return toast(error.message, "bad");
    }
    sheet.select(target.active, target.corner);

    const stranger = sheet.range
      .rows()
      .find(([place]) => this.#namesOtherProduct(place, textAt(place)));
    if (stranger) {
      const skus = { pasted: textAt(stranger[0]), sku: grid.products[stranger[0].row].sku };
      return toast(
        _("Nothing was pasted: the row for “%(pasted)s” would land on %(sku)s.", skus),
        "bad",
      );
    }

    this.#fill(sheet.range, textAt);
    this.#reportLeftOut(target);
  }

  #namesOtherProduct({ row, column }, text) {
    return column === 0 && text.trim().toLowerCase() !== this.grid.products[row].sku.toLowerCase();
  }

  #reportLeftOut(target) {
    const isTaken = ({ field, product }) => field.code === "sku" || isEditable(field, product);
    const taken = this.sheet.range
      .rows()
      .flat()
      .filter((place) => isTaken(this.grid.cell(place)));
    const count = target.height * target.width - taken.length;
    if (!count) return;

    toast(
      ngettext(
        "%(num)s pasted cell was left out: it is read-only or outside the grid.",
        "%(num)s pasted cells were left out: they are read-only or outside the grid.",
        count,
      ),
      "warn",
    );
  }

  #fill(range, textAt) {
    const entries = range
      .rows()
      .flat()
      .map((place) => {
        const cell = this.grid.cell(place);
        return [cell, tryReading(cell.field, textAt(place))];
      });
    this.grid.write(entries);
  }
}
