// The new values that a source has sent for fields which a person had changed.

import { _, api, toast } from "/static/scripts/shell.js";
import { differenceLine, fieldName } from "./differences.js";
import { byId, element } from "./dom.js";
import { canWrite } from "./layout.js";
import { describeProblem } from "./publication.js";

/** `act(work)` runs a call that changes the product, and shows the product again. */
export async function showSuggestions(product, act) {
  const query = new URLSearchParams({ sku: product.sku });
  const waiting = product.has_suggestions ? await api("GET", `/api/suggestions?${query}`) : [];

  function buttons(some, labels, about) {
    const button = (decision, style) => {
      const label = labels[decision];
      const onclick = () => act(() => decide(decision, some));
      const ariaLabel = about ? `${label}: ${about}` : null;
      return element("button", { className: `btn btn-sm btn-${style}`, ariaLabel, onclick }, label);
    };
    return canWrite ? [button("dismiss", "secondary"), button("accept", "primary")] : [];
  }

  function entry(one) {
    const source = one.origin?.file ? `${one.source} · ${one.origin.file}` : one.source;
    return element(
      "li",
      { className: "list-group-item" },
      element(
        "div",
        {},
        differenceLine({ ...one, before: one.current, after: one.proposed }),
        element("small", {}, _("From %(source)s", { source })),
      ),
      buttons([one], { accept: _("Accept"), dismiss: _("Dismiss") }, fieldName(one)),
    );
  }

  const forAll = buttons(waiting, { accept: _("Accept all"), dismiss: _("Dismiss all") });
  byId("suggestions").hidden = waiting.length === 0;
  byId("suggestions")
    .querySelector("ul")
    .replaceChildren(...waiting.map(entry));
  byId("all-suggestions").replaceChildren(...(waiting.length > 1 ? forAll : []));
}

async function decide(decision, some) {
  const ids = some.map(({ id }) => id);
  const { problems } = await api("POST", `/api/suggestions/${decision}`, { ids });
  for (const problem of problems) toast(describeProblem(problem), problem.warning ? "warn" : "bad");
}
