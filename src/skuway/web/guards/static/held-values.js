// Says what became of a decision, once the page has been loaded again.

import "/static/scripts/choosing.js";
import { _, ngettext, toastOnNextPage } from "/static/scripts/shell.js";

document.addEventListener("api:done", ({ target, detail: { count, problems } }) => {
  const error = problems.find((problem) => !problem.warning);
  if (error) {
    toastOnNextPage(_("%(sku)s stays held. %(cause)s", error), "bad");
  } else if (count === 0) {
    toastOnNextPage(_("Nothing was changed: that was already decided, or replaced by a later value."), "warn");
  } else if (target.dataset.api.endsWith("/approve")) {
    toastOnNextPage(ngettext("%(num)s value is on its way to the shop.", "%(num)s values are on their way to the shop.", count));
  } else {
    toastOnNextPage(ngettext("%(num)s value is rejected.", "%(num)s values are rejected.", count));
  }
});
