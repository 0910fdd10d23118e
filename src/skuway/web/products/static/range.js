/** The selected cells: a rectangle from the active cell to the corner that Shift moves. */
export class Range {
  constructor(active = { row: 0, column: 0 }, corner = active) {
    this.active = active;
    this.corner = corner;
    this.top = Math.min(active.row, corner.row);
    this.bottom = Math.max(active.row, corner.row);
    this.left = Math.min(active.column, corner.column);
    this.right = Math.max(active.column, corner.column);
  }

  get height() {
    return this.bottom - this.top + 1;
  }

  get width() {
    return this.right - this.left + 1;
  }

  contains(row, column) {
    return row >= this.top && row <= this.bottom && column >= this.left && column <= this.right;
  }

  /** Return the places of the cells, row by row. */
  rows() {
    return Array.from({ length: this.height }, (_, down) =>
      Array.from({ length: this.width }, (_, across) => ({
        row: this.top + down,
        column: this.left + across,
      })),
    );
  }

  /**
   * Return where a pasted block lands. As in a spreadsheet, it repeats to fill a selection
   * that holds it a whole number of times.
   */
  pasteTarget(height, width) {
    const fills = this.height % height === 0 && this.width % width === 0;
    return new Range(
      { row: this.top, column: this.left },
      fills
        ? { row: this.bottom, column: this.right }
        : { row: this.top + height - 1, column: this.left + width - 1 },
    );
  }

  /** Return `{from, to}` for each cell that fill down writes. One row fills from that above. */
  fillDown() {
    const source = this.height === 1 ? this.top - 1 : this.top;
    if (source < 0) return [];

    return this.rows()
      .flat()
      .filter(({ row }) => row !== source)
      .map((to) => ({ from: { row: source, column: to.column }, to }));
  }
}
