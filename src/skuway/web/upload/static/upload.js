// Shows the chosen file's name in the drop zone.

const zone = document.querySelector(".drop-zone");
const input = zone.querySelector("input");
const caption = zone.querySelector("[data-file-name]");
const invitation = caption.textContent;

input.addEventListener("change", () => {
  caption.textContent = input.files[0]?.name ?? invitation;
});

for (const kind of ["dragenter", "dragleave", "drop"]) {
  input.addEventListener(kind, () => zone.classList.toggle("is-targeted", kind === "dragenter"));
}
