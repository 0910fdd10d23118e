// Beside the product's form: where it stands, and why.

import { _ } from "/static/scripts/shell.js";
import { fieldName } from "./differences.js";
import { byId, element, icon } from "./dom.js";
import { fields, valueOf } from "./layout.js";
import { INDEX_LAG, describeProblem, stateBadge, whyNotForSale } from "./publication.js";
import { showValue } from "./values.js";

const REASON_TITLES = {
  refused: _("The shop refused this version. Correct it and save: it is sent again."),
  held: _("This version is held back from the shop."),
};

export function showSummary(product) {
  const fact = (code, content) => [
    element("dt", {}, fields.get(code).label),
    element("dd", {}, content ?? showValue(fields.get(code), valueOf(fields.get(code), product))),
  ];
  const missing = product.missing.map((field) => fieldName({ field })).join(", ");
  const picture = product.images.find(({ roles }) => roles.includes("image")) ?? product.images[0];

  const facts = element(
    "dl",
    { className: "facts card-body" },
    fact("publication", [
      stateBadge(product),
      whyNotForSale(product) && element("small", {}, whyNotForSale(product)),
      !product.is_indexed && element("small", {}, INDEX_LAG),
    ]),
    fact("attribute_set_id"),
    fact("type_id"),
    fact("completeness"),
    missing ? [element("dt", {}, _("Missing")), element("dd", {}, missing)] : null,
  );
  const cover =
    picture?.preview && element("img", { className: "cover", src: picture.preview, alt: "" });
  byId("summary").replaceChildren(element("div", { className: "card panel" }, cover, facts));

  // The address comes from the shop's feedback, which anyone with the exchange could write.
  const hasPage = /^https?:\/\//.test(product.url);
  Object.assign(byId("in-shop"), { hidden: !hasPage, href: hasPage ? product.url : "" });
  showReasons(product);

  byId("renaming").hidden = !product.new_sku;
  byId("renaming").textContent = _(
    "Its SKU becomes %(new_sku)s once the shop has taken that.",
    product,
  );
}

function showReasons({ publication, problems }) {
  const notice = byId("reasons");
  const title = REASON_TITLES[publication] ?? _("The shop took this version, with a warning.");
  const lines = problems.map((problem) =>
    element("p", { className: "mb-0" }, describeProblem(problem)),
  );

  notice.hidden = problems.length === 0;
  notice.className = `notice tone-${publication === "refused" ? "bad" : "warn"}`;
  notice.replaceChildren(
    icon("exclamation-triangle"),
    element("div", {}, element("strong", {}, title), lines),
  );
}
