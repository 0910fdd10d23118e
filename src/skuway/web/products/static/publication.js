// How far a product's last change has come on its way to the shop.

import { _ } from "/static/scripts/shell.js";
import { fieldName } from "./differences.js";
import { element, pause } from "./dom.js";
import { fields } from "./layout.js";
import { showValue } from "./values.js";

const TONES = { saved: "idle", sent: "busy", live: "good", held: "warn", refused: "bad" };
const QUICKEST_LOOK = 250;
const SLOWEST_LOOK = 4000;

/** A product that the shop took is live only if a shopper can buy it. */
export function stateBadge({ publication, not_for_sale }) {
  const isOffSale = publication === "live" && not_for_sale.length > 0;
  const label = isOffSale ? _("Not for sale") : showValue(fields.get("publication"), publication);
  const tone = isOffSale ? "idle" : TONES[publication];
  return element("span", { className: `state tone-${tone}` }, label);
}

export function whyNotForSale({ not_for_sale }) {
  return showValue(fields.get("not_for_sale"), not_for_sale);
}

export const INDEX_LAG = _("Magento’s indexers have not taken its last change in yet.");

export function reasonsOf(product) {
  const isLive = product.publication === "live";
  return [
    isLive && whyNotForSale(product),
    ...product.problems.map(describeProblem),
    isLive && !product.is_indexed && INDEX_LAG,
    product.has_suggestions && _("Has suggestions"),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function describeProblem({ field, cause, remedy }) {
  const [code, store] = field?.split("@") ?? [];
  const label = field && fieldName({ field: code, store });
  return [label && `${label} —`, cause, remedy].filter(Boolean).join(" ");
}

export function isOnItsWay(product) {
  const { publication, is_indexed, new_sku } = product;
  return ["saved", "sent"].includes(publication) || !is_indexed || Boolean(new_sku);
}

/** Call `look` for as long as the page is open, ever less often. Return a way to hurry it. */
export function keepLooking(look) {
  let round = 0;

  async function run(own) {
    for (let wait = QUICKEST_LOOK; own === round; wait = Math.min(wait * 1.25, SLOWEST_LOOK)) {
      await pause(wait);
      // A look that fails is made up for by the next one.
      if (own === round && !document.hidden) await look().catch(() => {});
    }
  }

  run(round);
  return () => void run(++round);
}
