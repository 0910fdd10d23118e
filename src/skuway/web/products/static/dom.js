// Elements are built, never parsed from text, so a supplier's markup stays text.

/** Return a new element. Children that are null or false are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

export function icon(name) {
  return element("i", { className: `bi bi-${name}`, ariaHidden: "true" });
}

export function iconButton(name, label, onclick) {
  const properties = { type: "button", className: "icon-button", ariaLabel: label, title: label };
  return element("button", { ...properties, onclick }, icon(name));
}

export function byId(id) {
  return document.getElementById(id);
}

/** Show a refusal in its place on a form, or hide that place when there is none. */
export function showRefusal(place, message = "") {
  place.textContent = message;
  place.hidden = !message;
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Return a function that runs `action` once its calls have stopped for a moment. */
export function whenIdle(action, milliseconds = 200) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/** Return a card with a heading, as the server's templates draw it. */
export function panel(title, ...content) {
  return element(
    "section",
    { className: "card panel" },
    element("div", { className: "card-header" }, element("h2", {}, title)),
    element("div", { className: "card-body" }, ...content),
  );
}
