// Folding, searching and walking the category tree.

const tree = document.getElementById("tree");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
const linkOf = (item) => item?.querySelector("a");

tree.addEventListener("click", ({ target }) => {
  const toggle = target.closest(".tree-toggle");
  if (toggle) toggle.ariaExpanded = String(toggle.ariaExpanded !== "true");
});

tree.addEventListener("keydown", (event) => {
  const item = event.target.closest("li");
  if (!item || event.altKey || event.ctrlKey || event.metaKey) return;

  const toggle = item.firstElementChild.querySelector(".tree-toggle");
  const links = [...tree.querySelectorAll("a")].filter((link) => link.offsetParent);
  const place = links.indexOf(linkOf(item));
  if (event.key === "ArrowDown") links[place + 1]?.focus();
  else if (event.key === "ArrowUp") links[place - 1]?.focus();
  else if (event.key === "ArrowRight") toggle?.setAttribute("aria-expanded", "true");
  else if (event.key !== "ArrowLeft") return;
  else if (toggle?.ariaExpanded === "true") toggle.ariaExpanded = "false";
  else linkOf(item.parentElement.closest("li"))?.focus();
  event.preventDefault();
});

document.getElementById("tree-search").addEventListener("input", ({ target }) => {
  const wanted = plain(target.value);
  // From the last, so that a category's children are settled before it.
  for (const item of [...tree.querySelectorAll("li")].reverse()) {
    const leadsToOne = item.querySelector(":scope > ul > li:not([hidden])") !== null;
    item.hidden = !leadsToOne && !plain(linkOf(item).textContent).includes(wanted);
    if (wanted && leadsToOne) item.querySelector(".tree-toggle").ariaExpanded = "true";
  }
  document.getElementById("tree-empty").hidden = tree.querySelector("li:not([hidden])") !== null;
});

const chosen = tree.querySelector("[aria-current]");
if (chosen) tree.scrollTop = chosen.offsetTop - tree.offsetTop - tree.clientHeight / 2;
