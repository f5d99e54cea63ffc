// One file of a group of copies: what it is, and what can be decided about it.

import { button, el, nameOf, sentence, size } from "./dom.js";
import { linkWith } from "./route.js";
import { thumbnail } from "./thumbnail.js";

const RELATIONS = new Map([
  ["original", "Keep"],
  ["identical", "Identical"],
  ["same", "Saved again or resized"],
  ["edited", "Edited"],
]);

/**
 * @param {import("./api.js").Group} group @param {number} at The file's place in it.
 * @param {Record<"flip" | "keep" | "part", (file: import("./api.js").Member) => unknown> &
 *   {select: (at: number) => unknown}} actions
 * @param {AbortSignal} signal
 */
export function memberCard({ files, reason }, at, { select, flip, keep, part }, signal) {
  const file = files[at];
  const { picture } = file;
  const relation = file.marked
    ? "Marked as not a copy"
    : RELATIONS.get(file.relation) + (file.edits.length ? `: ${file.edits.join(", ")}` : "");
  const key = (/** @type {string} */ name) => ({ "data-key": `${name}-${at}` });
  return el(
    "li",
    {
      class: at === 0 ? "member keeper" : file.marked ? "member marked" : "member",
      tabindex: -1,
      focusin: () => at > 0 && select(at),
      ...key("file"),
    },
    el(
      "div",
      { class: "tile" },
      picture
        ? el(
            "a",
            { href: linkWith({ view: picture.id }), title: "View large" },
            thumbnail(picture, signal),
          )
        : el(
            "span",
            { class: "unseen" },
            file.moved_to ? "Moved away" : "No longer in the library",
          ),
    ),
    el("h3", {}, el("span", { class: "relation" }, relation)),
    el("strong", {}, nameOf(file.path)),
    picture &&
      el(
        "p",
        {},
        `${picture.width} × ${picture.height}, ${size(picture.bytes)}${picture.offline ? ", offline" : ""}`,
      ),
    el("p", { class: "quiet" }, file.moved_to ? `Now at ${file.moved_to}` : file.path),
    at === 0 && el("p", { class: "why" }, sentence(reason)),
    file.stays && !file.moved_to && el("p", { class: "stays" }, `Left in place: ${file.stays}`),
    at > 0 &&
      picture &&
      el(
        "div",
        { class: "actions" },
        button("Flip", () => flip(file), key("flip"), "F"),
        button("Keep this", () => keep(file), key("keep"), "K"),
        button(file.marked ? "It is a copy" : "Not a copy", () => part(file), key("part"), "N"),
      ),
  );
}
