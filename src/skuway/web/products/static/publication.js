// How far a product's last change has come on its way to the shop.

import { element, pause } from "./dom.js";
import { fields } from "./layout.js";
import { showValue } from "./values.js";

const TONES = { saved: "idle", sent: "busy", live: "good", held: "warn", refused: "bad" };
const QUICKEST_LOOK = 250;
const SLOWEST_LOOK = 4000;

export function stateBadge(state) {
  const label = showValue(fields.get("publication"), state);
  return element("span", { className: `state tone-${TONES[state]}` }, label);
}

export function reasonsOf(product) {
  return product.problems.map(describeProblem).join(" ");
}

export function describeProblem({ field, cause, remedy }) {
  const label = fields.get(field)?.label ?? field;
  return [label && `${label} —`, cause, remedy].filter(Boolean).join(" ");
}

export function isOnItsWay(product) {
  return product.publication === "saved" || product.publication === "sent";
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
