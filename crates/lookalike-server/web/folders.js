// The button that limits a view to a folder, and its list.

import { json } from "./api.js";
import { button, counted, el, failInto, fill, nameOf, passingDialog } from "./dom.js";
import { linkWith, parameter } from "./route.js";

const MOST_SHOWN = 200;

/** @param {AbortSignal} signal @returns {Promise<import("./api.js").Folder[]>} */
const folders = (signal) => json("folders", { signal });

/** @param {AbortSignal} signal */
export function folderButton(signal) {
  const id = parameter("folder");
  const element = button(id ? "One folder" : "All folders", choose, {
    class: "menu",
    "aria-haspopup": "dialog",
    "data-key": "folder",
  });
  const name = (/** @type {import("./api.js").Folder[]} */ all) => {
    const path = all.find((folder) => String(folder.id) === id)?.path;
    if (path) Object.assign(element, { textContent: nameOf(path), title: path });
  };
  if (id) folders(signal).then(name, () => {});
  return element;
}

function choose() {
  const { element, signal, close } = passingDialog("Choose a folder", "sheet");
  const [list, filter] = [
    el("ul", { class: "choices" }),
    el("input", { type: "search", placeholder: "Find a folder", "aria-label": "Find a folder" }),
  ];
  fill(element, el("div", { class: "bar" }, filter, button("Close", close)), list);
  filter.focus();

  /** @param {number | null} id @param {string} name @param {string} detail */
  const choice = (id, name, detail) =>
    el(
      "li",
      {},
      el(
        "a",
        { href: linkWith({ folder: id }), click: close },
        el("strong", {}, name),
        el("small", {}, detail),
      ),
    );
  folders(signal).then((all) => {
    const draw = () => {
      const found = all.filter(({ path }) =>
        path.toLowerCase().includes(filter.value.toLowerCase()),
      );
      const rows = found
        .slice(0, MOST_SHOWN)
        .map(({ id, path, images, offline }) =>
          choice(
            id,
            nameOf(path),
            `${counted(images, "picture")}${offline ? ", offline" : ""} · ${path}`,
          ),
        );
      const more =
        found.length > MOST_SHOWN &&
        el(
          "li",
          { class: "quiet" },
          `and ${counted(found.length - MOST_SHOWN, "other")}; type to narrow the list`,
        );
      fill(list, choice(null, "All folders", "The whole library"), ...rows, more);
    };
    filter.addEventListener("input", draw);
    draw();
  }, failInto(list));
}
