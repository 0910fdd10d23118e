// An import that refused rows stays open to list them. Any other reloads the page.

import { _ } from "/static/scripts/shell.js";

const form = document.getElementById("import-form");

form?.addEventListener("api:done", ({ detail: imported }) => {
  if (imported.problems.length === 0) return location.reload();

  const list = document.getElementById("import-problems");
  list.replaceChildren(
    line(_("Mapped: %(count)s. These rows were refused:", { count: imported.mapped })),
    ...imported.problems.map((problem) =>
      line(`${problem.origin.row}: ${problem.cause} ${problem.remedy ?? ""}`),
    ),
  );
  list.hidden = false;
  form.closest("dialog").addEventListener("close", () => location.reload());
});

function line(text) {
  return Object.assign(document.createElement("li"), { textContent: text });
}
