// Calls to the JSON API, as the person signed in.

import { _ } from "./i18n.js";

/** A refusal. Its message is a sentence in the page's language. */
export class ApiError extends Error {
  constructor(status, reply) {
    super(reply.message);
    this.status = status;
    this.reply = reply;
  }
}

/** Sends FormData or a file as it is, and any other body as JSON. Returns the reply's JSON. */
export async function api(method, url, body, { signal } = {}) {
  const headers = { "X-CSRF-Token": csrfToken() };
  if (body !== undefined && !(body instanceof FormData || body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }

  const response = await fetch(url, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : unreachable(0);
  });
  if (response.status === 204) return null;

  // A proxy in front of a stopped server answers with a page.
  const reply = await response.json().catch((error) => {
    throw signal?.aborted ? error : unreachable(response.status);
  });
  if (!response.ok) throw new ApiError(response.status, reply);
  return reply;
}

/** Read at each call, so that signing in again in another tab rescues this one's edits. */
function csrfToken() {
  return document.cookie.match(/(?:^|; )skuway_csrf=(\w+)/)?.[1] ?? "";
}

function unreachable(status) {
  const message = _("Skuway does not answer. Check your connection, then try again.");
  return new ApiError(status, { code: "unreachable", message });
}
