// A product's images: upload, order, labels and roles.

import { _, api, toast } from "/static/scripts/shell.js";
import { byId, element, icon, iconButton, panel } from "./dom.js";
import { canWrite, imageRoles } from "./layout.js";

const MAIN_ROLES = ["image", "small_image", "thumbnail"];

export function galleryForm(draft) {
  const list = element("ul", { className: "gallery" });
  const images = () => draft.part("images");
  let dragged = null;

  /** Keep the keyboard on the control of this id, since the cards are drawn anew. */
  function set(next, focusId) {
    draft.setPart("images", next);
    draw();
    byId(focusId)?.focus();
  }

  function move(from, to, focusId) {
    set(images().toSpliced(from, 1).toSpliced(to, 0, images()[from]), focusId);
  }

  function toggleRole(index, role) {
    const takes = !images()[index].roles.includes(role);
    const withRole = (image, at) => ({
      ...image,
      roles: [
        ...image.roles.filter((other) => other !== role),
        ...(takes && at === index ? [role] : []),
      ],
    });
    set(images().map(withRole), `role-${index}-${role}`);
  }

  function card(image, index) {
    const label = element("input", {
      className: "form-control form-control-sm",
      value: image.label,
      maxLength: 255,
      placeholder: _("Description"),
      ariaLabel: _("Description of image %(number)s", { number: index + 1 }),
      disabled: !canWrite,
      oninput: () =>
        draft.setPart("images", images().with(index, { ...images()[index], label: label.value })),
    });
    const picture = image.preview
      ? element("img", {
          src: image.preview,
          alt: image.label,
          ondragstart: () => (dragged = index),
        })
      : element("span", { className: "no-preview", title: image.source }, icon("image"));
    const ondrop = () => canWrite && dragged !== null && move(dragged, index);

    return element("li", { ondrop }, picture, canWrite && tools(index), label, roles(image, index));
  }

  function tools(index) {
    const mover = (name, label, to) => {
      const button = iconButton(`arrow-${name}`, label, () => move(index, to, `${name}-${to}`));
      return Object.assign(button, { id: `${name}-${index}`, disabled: !images()[to] });
    };
    const remove = () => set(withMainRoles(images().toSpliced(index, 1)), "image-files");

    return element(
      "div",
      { className: "gallery-tools" },
      mover("left", _("Move earlier"), index - 1),
      mover("right", _("Move later"), index + 1),
      iconButton("trash3", _("Remove the image"), remove),
    );
  }

  function roles(image, index) {
    const button = ({ value, label }) =>
      element(
        "button",
        {
          type: "button",
          id: `role-${index}-${value}`,
          ariaPressed: image.roles.includes(value),
          disabled: !canWrite,
          onclick: () => toggleRole(index, value),
        },
        label,
      );
    return element(
      "div",
      { className: "roles", role: "group", ariaLabel: _("Roles") },
      imageRoles.map(button),
    );
  }

  async function upload(files) {
    list.ariaBusy = "true";
    for (const file of files) {
      const body = new FormData();
      body.set("file", file);
      const url = `/api/images?${new URLSearchParams({ sku: draft.product.sku })}`;
      await api("POST", url, body).then(add, (error) => toast(error.message, "bad"));
    }
    list.ariaBusy = null;
  }

  function add({ source, preview }) {
    const content = (one) => (one.startsWith("stored:") ? one.split("/")[0] : one);
    if (images().some((image) => content(image.source) === content(source))) {
      return toast(_("The product has this image already."), "warn");
    }
    set(withMainRoles([...images(), { source, label: "", roles: [], preview }]));
  }

  function draw() {
    const none =
      !canWrite &&
      !images().length &&
      element("li", { className: "text-secondary border-0" }, _("No images."));
    list.replaceChildren(
      ...[...images().map(card), canWrite && uploader(upload), none].filter(Boolean),
    );
  }

  list.ondragover = (event) => event.preventDefault();
  list.ondrop = (event) => {
    event.preventDefault();
    if (canWrite && dragged === null) upload([...event.dataTransfer.files]);
    dragged = null;
  };
  list.ondragend = () => (dragged = null);

  draw();
  return [panel(_("Images"), list)];
}

function uploader(upload) {
  const input = element("input", {
    id: "image-files",
    type: "file",
    className: "visually-hidden",
    accept: "image/jpeg,image/png,image/gif,image/webp",
    multiple: true,
    onchange: () => upload([...input.files]),
  });
  const words = [
    element("strong", {}, _("Add images")),
    element("small", {}, _("or drop them here")),
  ];
  return element(
    "li",
    { className: "uploader" },
    element("label", {}, icon("cloud-arrow-up"), words, input),
  );
}

/** The first image takes the main roles that no other has. */
function withMainRoles(images) {
  const free = MAIN_ROLES.filter((role) => !images.some(({ roles }) => roles.includes(role)));
  return images.map((image, index) =>
    index ? image : { ...image, roles: [...image.roles, ...free] },
  );
}
