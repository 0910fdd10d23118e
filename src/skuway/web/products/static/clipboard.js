// The text that spreadsheets put on the clipboard: tabs between cells, a line for each row.

// Excel quotes a cell that holds a tab or a line break, and doubles the quotes inside it. It
// leaves any other cell bare, so a quote opens a cell only if another one closes that cell.
const CELL = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/y;

/** Return the rows of a pasted range, each a list of cell texts. */
export function parseRange(pasted) {
  // The last row ends in a line break too, which is not an empty row below it.
  const text = pasted.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const rows = [[]];

  CELL.lastIndex = 0;
  for (;;) {
    const [, quoted, bare, separator] = CELL.exec(text);
    rows.at(-1).push(bare ?? quoted.replaceAll('""', '"'));

    if (separator === "") return rows;
    if (separator === "\n") rows.push([]);
  }
}

/** Return rows of cell texts as a spreadsheet expects to find them on the clipboard. */
export function formatRange(rows) {
  return rows.map((cells) => cells.map(quote).join("\t")).join("\n");
}

function quote(text) {
  return /[\t\n\r]|^"/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
