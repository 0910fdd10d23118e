// Parts of a page that the server draws later, or again.
//
//   data-fragment="/jobs/7/differences"  is filled with the HTML at that address
//   data-refill="15"                     and again every 15 seconds
//   id="job" data-refresh="2"            is replaced every 2 seconds by the element of that id in
//                                        the same page, until that one has no data-refresh

import { _, formatMoment } from "./i18n.js";

const PATIENCE_MILLISECONDS = 30_000;

/** The HTML that the server last sent for each refreshed element, before scripts touched it. */
const drawn = new WeakMap();

// Leaving a page breaks off its requests, which is no loss of contact.
let isLeaving = false;
addEventListener("pagehide", () => (isLeaving = true));
addEventListener("pageshow", () => (isLeaving = false));

export function enliven(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.textContent = formatMoment(time.dateTime);
  }
  root.querySelectorAll("[data-fragment]").forEach(fill);
  root.querySelectorAll("[data-refresh]").forEach((element) => refreshLater(element));
}

async function fill(element) {
  if (!element.isConnected) return;
  const started = performance.now();
  const page = await fetchPage(element.dataset.fragment);
  if (page) {
    element.replaceChildren(...page.body.childNodes);
    enliven(element);
  } else {
    element.textContent = _("This part could not be loaded. Load the page again.");
  }
  if (element.dataset.refill) refillLater(element, performance.now() - started);
}

function refillLater(element, took = 0) {
  const refill = () => (document.hidden ? refillLater(element) : fill(element));
  setTimeout(refill, Math.max(element.dataset.refill * 1000, took));
}

/** A page that is slow to draw is asked for less often, so that watching costs the work little. */
function refreshLater(element, took = 0) {
  if (!element.dataset.refresh) return;
  setTimeout(() => refresh(element), Math.max(element.dataset.refresh * 1000, 5 * took));
}

async function refresh(element) {
  if (!element.isConnected) return;

  const started = performance.now();
  const page = document.hidden ? null : await fetchPage(location.href, AbortSignal.timeout(PATIENCE_MILLISECONDS));
  const took = page ? performance.now() - started : 0;

  const fresh = page?.getElementById(element.id);
  if (!fresh || fresh.outerHTML === drawn.get(element) || isInUse(element)) {
    return refreshLater(element, took);
  }

  drawn.set(fresh, fresh.outerHTML);
  replace(element, fresh);
  enliven(fresh);
  refreshLater(fresh, took);
}

function isInUse(element) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && element.contains(selection.anchorNode);
  const busy = element.querySelector(
    ":is(input, select, textarea):focus, [data-choose]:checked, [aria-busy=true]",
  );
  return isSelected || busy || document.querySelector("dialog[open]");
}

/** Keeps what the reader has unfolded, and the keyboard's place. */
function replace(element, fresh) {
  const focusable = "a, button, summary, [tabindex]";
  const place = [...element.querySelectorAll(focusable)].indexOf(document.activeElement);
  const folds = fresh.querySelectorAll("details");
  element.querySelectorAll("details").forEach((fold, index) => {
    folds[index]?.toggleAttribute("open", fold.open);
  });

  element.replaceWith(fresh);
  fresh.querySelectorAll(focusable)[place]?.focus({ preventScroll: true });
}

async function fetchPage(url, signal) {
  try {
    const response = await fetch(url, { signal });
    // A proxy answers for a server that has stopped.
    showContact(response.status < 502);
    // The session has ended, and the answer is the sign-in page.
    if (response.redirected) location.reload();
    if (!response.ok || response.redirected) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    showContact(false);
    return null;
  }
}

function showContact(hasContact) {
  document.getElementById("no-contact").hidden = hasContact || isLeaving;
}
