import { TabulatorFull as Tabulator } from "/static/vendor/tabulator-tables/dist/js/tabulator_esm.min.js";
import { Range } from "./range.js";

// As in sheet.css.
const ROW_HEIGHT = 44;

/**
 * Rows and columns on the screen, with a cursor. It knows nothing of products.
 *
 * Tabulator scrolls and sizes them. Its own ranges are not used: they keep Tab from leaving the
 * grid, take the focus at each load, and do not work with frozen columns.
 *
 * A column is `{title, paint(cell, row)}` and Tabulator's sizing options. The cursor counts its
 * columns from the first that is not a `gutter`.
 */
export class Sheet extends EventTarget {
  range = new Range();
  rowCount = 0;
  #columns = [];
  #table;
  #generation = 0;
  #isDragging = false;
  /** What each row on the screen shows: its number, its cells, and when they were painted. */
  #drawn = new WeakMap();

  constructor(element) {
    super();
    this.element = element;
    this.#table = new Tabulator(element, {
      height: "100%",
      layout: "fitColumns",
      rowHeight: ROW_HEIGHT,
      keybindings: false,
      columnDefaults: { headerSort: false, formatter: () => "" },
      rowFormatter: (row) => this.#adopt(row),
    });
    this.ready = new Promise((resolve) => this.#table.on("tableBuilt", resolve));
    this.ready.then(() => this.#listen());
  }

  get columnCount() {
    return this.#columns.filter(({ gutter }) => !gutter).length;
  }

  get rowsInView() {
    return Math.max(1, Math.floor(this.#holder.clientHeight / ROW_HEIGHT));
  }

  /** The numbers of the rows that are on the screen or near it. */
  get drawnRows() {
    return this.#rowElements().map((element) => this.#drawn.get(element).row);
  }

  get #holder() {
    return this.element.querySelector(".tabulator-tableholder");
  }

  setColumns(columns) {
    this.#columns = columns;
    this.#table.setColumns(
      columns.map(({ title, paint, gutter, ...sizing }) => ({
        titleFormatter: () => title,
        ...sizing,
      })),
    );
    this.#describe();
  }

  /** Show this many rows, from the top. */
  async setRows(count) {
    const column = Math.min(this.range.active.column, this.columnCount - 1);
    this.range = new Range({ row: 0, column });
    await this.#draw(count);
  }

  /** Show this many rows, and stay at the same place. */
  async extendRows(count) {
    const inView = this.drawnRows.find((row) => this.#distanceFromTop(row) >= 0) ?? 0;
    const distance = this.#distanceFromTop(inView);

    // Rows that are only added do not count in Tabulator's scroll height.
    await this.#draw(count);
    const shift = this.#distanceFromTop(inView) - distance;
    this.#holder.scrollTop += shift;
  }

  repaint() {
    this.#generation += 1;
    this.#paint();
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  select(active, corner = active) {
    this.range = new Range(this.#inside(active), this.#inside(corner));
    this.#paint();
    this.dispatchEvent(new Event("select"));
  }

  /** Move the cursor, or with `extend` the selection's far corner, and scroll to it. */
  move(rows, columns, { extend = false } = {}) {
    if (!this.rowCount) return;

    const from = extend ? this.range.corner : this.range.active;
    const to = this.#inside({ row: from.row + rows, column: from.column + columns });
    this.select(extend ? this.range.active : to, to);
    this.reveal(to);
  }

  reveal({ row, column }) {
    const holder = this.#holder;
    const top = this.#distanceFromTop(row);
    holder.scrollTop += Math.min(top, Math.max(0, top + ROW_HEIGHT - holder.clientHeight));

    const titles = [...this.element.querySelectorAll(".tabulator-col")];
    const title = titles[column + this.#columns.length - this.columnCount];
    if (title.matches(".tabulator-frozen")) return;

    const frozen = titles.filter((one) => one.matches(".tabulator-frozen"));
    const left = title.offsetLeft - frozen.reduce((sum, one) => sum + one.offsetWidth, 0);
    const right = title.offsetLeft + title.offsetWidth - holder.clientWidth;
    holder.scrollLeft = Math.min(Math.max(holder.scrollLeft, right), left);
  }

  cellAt({ row, column }) {
    return document.getElementById(`cell-${row}-${column}`);
  }

  /** Return the place of the cell that holds an element. A gutter's column is negative. */
  placeOf(target) {
    const [, row, column] = /^cell-(\d+)-(.+)/.exec(target.closest(".tabulator-cell")?.id) ?? [];
    return row && { row: Number(row), column: Number(column) };
  }

  async #draw(count) {
    const { scrollLeft } = this.#holder;
    this.rowCount = count;

    await this.#table.setData(Array.from({ length: count }, (_, id) => ({ id })));
    this.#holder.scrollLeft = scrollLeft;
    this.#paint();
  }

  /** A row that is not drawn is scrolled to first. */
  #distanceFromTop(row) {
    if (!this.cellAt({ row, column: 0 })) {
      this.#table.scrollToRow(row, "top", true);
      this.#paint();
    }

    const { top } = this.cellAt({ row, column: 0 }).getBoundingClientRect();
    return top - this.#holder.getBoundingClientRect().top;
  }

  #listen() {
    this.#table.on("renderComplete", () => this.#paint());
    this.#holder.addEventListener("scroll", () => {
      this.#paint();
      this.dispatchEvent(new Event("scroll"));
    });

    this.element.addEventListener("mousedown", (event) => {
      const place = this.placeOf(event.target);
      if (!place || event.button !== 0) return;

      event.preventDefault();
      this.focus();
      if (place.column < 0) return;
      this.#isDragging = true;
      this.select(event.shiftKey ? this.range.active : place, place);
    });
    this.element.addEventListener("mouseover", ({ target }) => {
      const place = this.#isDragging && this.placeOf(target);
      if (place) this.select(this.range.active, place);
    });
    document.addEventListener("mouseup", () => (this.#isDragging = false));
  }

  /** Make the grid one stop for Tab, and plain rows and cells for a screen reader. */
  #describe() {
    this.element.removeAttribute("aria-owns");
    this.#holder.removeAttribute("tabindex");
    this.element.querySelector(".tabulator-header-contents").role = "presentation";
  }

  #adopt(row) {
    const gutters = this.#columns.length - this.columnCount;
    const cells = row.getCells().map((cell) => cell.getElement());
    cells.forEach((cell, index) => (cell.id = `cell-${row.getIndex()}-${index - gutters}`));
    this.#drawn.set(row.getElement(), { row: row.getIndex(), cells, generation: null });
  }

  #rowElements() {
    return [...this.element.querySelectorAll(".tabulator-row")].filter((one) =>
      this.#drawn.has(one),
    );
  }

  #paint() {
    const gutters = this.#columns.length - this.columnCount;
    const isSeveral = this.range.height * this.range.width > 1;

    for (const element of this.#rowElements()) {
      const drawn = this.#drawn.get(element);
      if (drawn.row >= this.rowCount) continue;

      drawn.cells.forEach((cell, index) => {
        if (drawn.generation !== this.#generation) this.#columns[index]?.paint(cell, drawn.row);
        cell.ariaSelected = isSeveral && this.range.contains(drawn.row, index - gutters);
      });
      drawn.generation = this.#generation;
    }
    this.#paintCursor();
  }

  #paintCursor() {
    const cell = this.cellAt(this.range.active);
    this.element.querySelectorAll(".is-active").forEach((one) => one.classList.remove("is-active"));
    cell?.classList.add("is-active");

    if (cell) this.element.setAttribute("aria-activedescendant", cell.id);
    else this.element.removeAttribute("aria-activedescendant");
  }

  #inside({ row, column }) {
    const clamp = (index, count) => Math.max(0, Math.min(index, count - 1));
    return { row: clamp(row, this.rowCount), column: clamp(column, this.columnCount) };
  }
}
