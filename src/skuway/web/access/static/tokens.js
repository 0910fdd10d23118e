// Shows a new token's secrets, the one time that the server sends them.

import { _ } from "/static/scripts/shell.js";

// OAuth's four keep the names that Magento and its clients give them.
const LABELS = {
  token: _("Token"),
  consumer_key: "Consumer Key",
  consumer_secret: "Consumer Secret",
  access_token: "Access Token",
  access_token_secret: "Access Token Secret",
};

const asking = document.getElementById("new-token");
const showing = document.getElementById("secrets");

asking.addEventListener("api:done", ({ detail: secrets }) => {
  showing.querySelector("[data-secrets]").replaceChildren(...Object.entries(secrets).map(field));
  asking.close();
  showing.showModal();
  showing.querySelector("input").focus();
});

showing.addEventListener("close", () => location.reload());

function field([name, secret]) {
  const copy = document.getElementById("secret").content.cloneNode(true);
  copy.querySelector("span").textContent = LABELS[name];

  const input = copy.querySelector("input");
  input.value = secret;
  input.addEventListener("focus", () => input.select());
  return copy;
}
