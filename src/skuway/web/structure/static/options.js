// The dialog that adds or edits an option.

const dialog = document.getElementById("option");
const color = document.getElementById("color");
const picker = document.getElementById("color-picker");

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-option]");
  if (!button) return;

  const option = JSON.parse(button.dataset.option);
  const form = dialog.querySelector("form");
  for (const input of form.querySelectorAll("[name]")) {
    input.defaultValue = input.name.split(".").reduce((holder, step) => holder?.[step], option) ?? "";
  }
  form.reset();
  form.querySelector("[data-refusal]")?.remove();
  form.dataset.opener = button.id;
  form.dataset.changes = button.dataset.call;
  dialog.querySelector("h2").textContent = button.dataset.title;
  if (color) showColor();
  dialog.showModal();
});

/** The picker takes six digits only. */
function showColor() {
  const digits = color.value && color.checkValidity() ? color.value.slice(1) : "fff";
  picker.value = `#${digits.length === 3 ? digits.replace(/./g, "$&$&") : digits}`;
}

color?.addEventListener("input", showColor);
picker?.addEventListener("input", () => (color.value = picker.value));
