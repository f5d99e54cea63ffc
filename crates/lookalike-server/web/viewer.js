// The large view of one picture, with its facts and why it matched.

import { Failure, json, pictures } from "./api.js";
import {
  button,
  dialog,
  el,
  failInto,
  fill,
  nameOf,
  onKeys,
  percent,
  refill,
  size,
} from "./dom.js";
import { closeView, parameter, replace, searchLink } from "./route.js";
import { preview, thumbnail, turns } from "./thumbnail.js";

/**
 * @typedef {{summary: (signal: AbortSignal) => Promise<import("./api.js").Summary>,
 *   similarities: Map<number, number>}} Match What a search knows of its query and its hits.
 */

/**
 * Gives a function that opens, turns or closes the view as the address's `view` says.
 * @param {AbortSignal} outer
 */
export function viewer(outer) {
  const nextLife = turns(outer);
  /** @type {{element: HTMLElement, nextTurn: () => AbortSignal} | null} */
  let open = null;
  /** @param {number[]} ids The pictures to step through. @param {Match | null} match */
  return (ids, match) => {
    const id = Number(parameter("view"));
    if (!id) {
      nextLife();
      open = null;
      return;
    }
    if (!open) {
      const life = nextLife();
      open = { element: dialog("Large view", "viewer", life, closeView), nextTurn: turns(life) };
    }
    const [{ element }, signal] = [open, open.nextTurn()];
    const neighbour = (/** @type {number} */ step) =>
      ids.includes(id) ? ids[ids.indexOf(id) + step] : undefined;
    const turn = (/** @type {number} */ step) => () =>
      neighbour(step) && replace({ view: neighbour(step) ?? id });
    onKeys(element, { ArrowLeft: turn(-1), ArrowRight: turn(1) }, signal);
    const [stage, facts] = [el("div", { class: "stage" }), el("div")];
    const controls = el(
      "div",
      { class: "bar" },
      button("←", turn(-1), {
        "aria-label": "Previous",
        "aria-disabled": String(!neighbour(-1)),
        "data-key": "previous",
      }),
      button("→", turn(1), {
        "aria-label": "Next",
        "aria-disabled": String(!neighbour(1)),
        "data-key": "next",
      }),
      button("Close", closeView, { class: "end", "data-key": "close" }),
    );
    refill(element, stage, el("aside", {}, controls, facts));
    if (!element.contains(document.activeElement) || document.activeElement === element)
      controls.querySelector("button")?.focus();
    draw(id, stage, facts, match, signal).catch(failInto(facts));
  };
}

/** @param {number} id @param {HTMLElement} stage @param {HTMLElement} facts @param {Match | null} match @param {AbortSignal} signal */
async function draw(id, stage, facts, match, signal) {
  const [picture] = await pictures([id], signal);
  if (!picture) throw new Failure(404, "This picture is no longer in the library", null);
  const rows = [
    ["Path", picture.path],
    [
      "Size",
      `${picture.width} × ${picture.height}, ${size(picture.bytes)}, ${picture.format.toUpperCase()}`,
    ],
    ["Taken", picture.taken],
    ["Camera", picture.camera],
    ["Modified", new Date(1000 * picture.modified).toLocaleString()],
    ["Offline", picture.offline && "Its drive is not connected, or the file is gone."],
  ].flatMap(([name, value]) => (value ? [el("dt", {}, name), el("dd", {}, value)] : []));
  const why = el("section");
  // A large HEIC takes most of a second, so its thumbnail stands in meanwhile.
  const standIn = Object.assign(thumbnail(picture, signal), { ariaHidden: "true" });
  fill(stage, standIn, preview(picture, signal));
  fill(
    facts,
    el("h2", {}, nameOf(picture.path)),
    el("dl", {}, ...rows),
    el("a", { class: "button primary", href: searchLink({ like: id }) }, "Find pictures like this"),
    why,
  );
  if (picture.offline) return;

  const similarity = match?.similarities.get(id);
  const [own, query] = await Promise.all([
    json(`pictures/${id}/summary`, { signal }),
    match?.summary(signal).catch(() => null),
  ]);
  fill(
    why,
    el("h3", {}, query ? "Why it matched" : "What it is made of"),
    similarity !== undefined && el("p", {}, `Similarity ${similarity.toFixed(2)}`),
    el(
      "div",
      { class: "makeups" },
      query && makeup("Your picture", query),
      makeup("This picture", own),
    ),
    el(
      "p",
      { class: "quiet" },
      "The main colours, and the commonest 3 × 3 patterns of light and dark.",
    ),
  );
}

/** @param {string} title @param {import("./api.js").Summary} summary */
function makeup(title, { colours, patterns }) {
  const swatches = colours.map(({ colour, share }) => {
    const swatch = el("span", { title: `${colour}, ${percent(share)}` });
    Object.assign(swatch.style, { background: colour, flexGrow: String(100 * share) });
    return swatch;
  });
  const blocks = patterns.map(({ bits, share }) => {
    const cells = Array.from({ length: 9 }, (_, at) =>
      el("i", { class: bits === 0 ? "flat" : (bits >> at) & 1 ? "light" : "dark" }),
    );
    return el(
      "figure",
      {},
      el("span", { class: "pattern", title: bits === 0 ? "flat" : "an edge or a line" }, ...cells),
      el("figcaption", {}, percent(share)),
    );
  });
  const label = colours.map(({ colour, share }) => `${colour} ${percent(share)}`).join(", ");
  return el(
    "div",
    {},
    el("h4", {}, title),
    el("div", { class: "swatches", role: "img", "aria-label": label }, ...swatches),
    el("div", { class: "patterns" }, ...blocks),
  );
}
