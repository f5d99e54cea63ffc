// What the index holds, and what it could not take.

import { counted, el, fill, sentence, size } from "./dom.js";
import { events, known } from "./session.js";

/** @param {string} title @param {string} about @param {string[][]} rows Each a name and a detail. */
function section(title, about, rows) {
  const items = rows.map(([name, detail]) =>
    el("li", {}, el("span", {}, name), el("span", { class: "quiet" }, detail)),
  );
  return (
    rows.length > 0 &&
    el(
      "section",
      {},
      el("h2", {}, title),
      el("p", { class: "quiet" }, about),
      el("ul", { class: "rows" }, ...items),
    )
  );
}

/** @type {import("./session.js").ViewMaker} */
export function statusView(main, signal) {
  function update() {
    const { status } = known;
    if (!status) return;
    const troubles = (/** @type {import("./api.js").Trouble[]} */ all) =>
      all.map(({ path, reason }) => [path, sentence(reason)]);
    const unlisted = status.skipped_count - status.skipped.length;
    const sections = [
      section(
        "Offline folders",
        "Their pictures are kept, and can still be found.",
        troubles(status.offline_folders),
      ),
      section(
        "Skipped files",
        `These could not be read.${unlisted ? ` lookalike status lists ${counted(unlisted, "other")}.` : ""}`,
        troubles(status.skipped),
      ),
      section("Damaged pictures", "These were read as far as they go.", troubles(status.damaged)),
      section(
        "Not read",
        "Kinds of file that lookalike leaves alone.",
        Object.entries(status.unsupported).map(([kind, count]) => [
          sentence(kind),
          counted(count, "file"),
        ]),
      ),
    ];
    fill(
      main,
      el(
        "div",
        { class: "status" },
        el("h1", {}, `${counted(status.images, "picture")} in the index`),
        el(
          "p",
          { class: "quiet" },
          `${size(status.bytes)} on disk. Methods: ${status.methods.join(", ") || "none yet"}.`,
        ),
        section(
          "Folders",
          "The index follows these.",
          status.folders.map(({ path, images, offline }) => [
            path,
            `${counted(images, "picture")}${offline ? ", offline" : ""}`,
          ]),
        ),
        ...sections,
        !sections.some(Boolean) && el("p", {}, "Every picture file was read."),
      ),
    );
  }
  events.addEventListener("status", update, { signal });
  return { update };
}
