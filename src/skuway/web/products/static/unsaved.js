/** Have the browser ask before unsaved edits are left, and let Ctrl+S save them. */
export function guardUnsavedEdits(hasEdits, save) {
  addEventListener("beforeunload", (event) => {
    if (hasEdits()) event.preventDefault();
  });

  document.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;

    event.preventDefault();
    if (!document.querySelector("dialog[open]")) save();
  });
}
