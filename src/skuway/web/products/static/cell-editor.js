// The input that opens over a cell.

import { element } from "./dom.js";
import { createInput } from "./inputs.js";

const LIST_ROWS = 9;
const MARGIN = 12;

/**
 * Let a person edit a value over `cell`, starting from the character `typed` if there is one.
 * `done(reading, step)` gets what was read, or null after Escape, and where the cursor goes.
 */
export function openEditor({ cell, field, value, typed, done }) {
  const { control, read } = createInput(field, value, { ariaLabel: field.label });
  const editor = element(
    "div",
    { className: `cell-editor is-${field.kind}`, tabIndex: -1 },
    control,
  );
  const watching = new AbortController();
  const listen = (target, type, listener, options) =>
    target.addEventListener(type, listener, { signal: watching.signal, ...options });

  function close(reading, step) {
    watching.abort();
    editor.remove();
    done(reading, step);
  }

  listen(editor, "keydown", (event) => {
    const step = stepFor(event, field, typed);
    if (!step && event.key !== "Escape") return;

    event.preventDefault();
    close(step ? read() : null, step ?? [0, 0]);
  });
  listen(editor, "focusout", ({ relatedTarget }) => {
    if (document.hasFocus() && !editor.contains(relatedTarget)) close(read(), null);
  });
  listen(cell.closest(".tabulator-tableholder"), "scroll", () => place(editor, cell));

  if (field.kind === "select") {
    control.size = Math.max(2, Math.min(control.length, LIST_ROWS));
    listen(control, "click", ({ target }) => target !== control && close(read(), [0, 0]));
  }
  document.getElementById("page").append(editor);
  place(editor, cell);
  begin(control, typed);
}

function stepFor({ key, shiftKey, altKey }, field, typed) {
  if (key === "Tab") return field.kind === "multiselect" ? null : [0, shiftKey ? -1 : 1];
  if (key === "Enter") {
    const isLineBreak = field.kind === "long_text" && (shiftKey || altKey);
    return isLineBreak ? null : [shiftKey ? -1 : 1, 0];
  }

  // As in a spreadsheet, the arrows leave a cell that was opened by typing.
  const isOneLine = ["text", "price", "number", "integer"].includes(field.kind);
  return typed && isOneLine ? { ArrowUp: [-1, 0], ArrowDown: [1, 0] }[key] : null;
}

function place(editor, cell) {
  if (!cell.isConnected) return;

  const { top, left, width, height } = cell.getBoundingClientRect();
  Object.assign(editor.style, { minWidth: `${width}px`, minHeight: `${height}px` });
  editor.style.top = `${Math.min(top, innerHeight - editor.offsetHeight - MARGIN)}px`;
  editor.style.left = `${Math.min(left, innerWidth - editor.offsetWidth - MARGIN)}px`;
}

function begin(control, typed) {
  const input = control.querySelector("input") ?? control;
  input.focus();

  if (input.type === "text" || input.type === "textarea") {
    if (typed) input.value = typed;
    else input.select();
  } else if (typed && input.options) {
    const starts = ({ text }) => text.toLowerCase().startsWith(typed.toLowerCase());
    input.selectedIndex = [...input.options].find(starts)?.index ?? input.selectedIndex;
  }
}
