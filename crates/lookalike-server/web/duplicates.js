// Reviews groups of copies, one at a time.

import { json } from "./api.js";
import {
  button,
  counted,
  el,
  empty,
  failInto,
  failed,
  fill,
  nameOf,
  onKeys,
  refill,
  sentence,
  size,
  toast,
} from "./dom.js";
import { openFlip } from "./flip.js";
import { go, linkWith, parameter } from "./route.js";
import { events, known, poll } from "./session.js";
import { thumbnail, turns } from "./thumbnail.js";
import { viewer } from "./viewer.js";

/** @typedef {import("./api.js").Member} Member */

const RELATIONS = new Map([
  ["original", "Keep"],
  ["identical", "Identical"],
  ["same", "Saved again or resized"],
  ["edited", "Edited"],
]);
/** A group of more files is shown only in part. */
const MOST_FILES = 100;

/** @type {import("./session.js").ViewMaker} */
export function duplicatesView(main, signal) {
  const page = el("div", { class: "review" });
  fill(main, page);
  const [nextTurn, showViewer] = [turns(signal), viewer(signal)];
  /** @type {import("./api.js").Groups | null} */
  let found = null;
  let [selected, edited, acting, shownAt, loadedFor] = [1, false, false, -1, ""];
  const place = () =>
    Math.max(
      0,
      Math.min((Number(parameter("group")) || 1) - 1, (found?.ids.length ?? Infinity) - 1),
    );
  const isFinding = () => Boolean(known.activity?.finding_copies.stage);
  /** It changes when the groups may have, by another tab or the command line too. */
  const news = () => `${isFinding()} ${known.activity?.searches} ${known.activity?.marks}`;
  // None while the next is on its way, so that a key never acts on a group that the user has left.
  const group = () => (shownAt === place() && !isFinding() ? found?.groups[0] : undefined);
  const chosen = () => group()?.files[selected];

  async function load() {
    const turn = nextTurn();
    const offset = place();
    loadedFor = news();
    found = await json("duplicates", { query: { offset }, signal: turn });
    if (offset !== place() && found?.ids.length) return load();
    if (shownAt !== place()) [shownAt, selected] = [place(), 1];
    draw(turn);
  }

  /** One change at a time, and then the group as it has become. @param {() => Promise<unknown>} change */
  async function act(change) {
    if (acting) return;
    acting = true;
    page.ariaBusy = "true";
    await change().catch(
      (error) =>
        failed(error) && toast(sentence(error.message) + (error.help ? `; ${error.help}` : "")),
    );
    await poll().then(load).catch(failInto(page));
    acting = false;
    page.ariaBusy = "false";
  }

  const find = () => act(() => json("duplicates", { method: "POST" }));
  const step = (/** @type {number} */ by) =>
    found?.ids[place() + by] && go({ group: place() + by + 1, view: null });
  /** @param {string} route @param {Member | undefined} file @param {string} done @param {object} more */
  const decide = (route, file, done, more = {}) =>
    file?.picture &&
    file.relation !== "original" &&
    act(async () => {
      const body = { picture: file.picture?.id, ...more };
      await json(`duplicates/${group()?.id}/${route}`, { method: "PUT", body });
      toast(`${nameOf(file.path)} ${done}`);
    });
  const keep = (file = chosen()) => decide("keeper", file, "is now the one to keep");
  const part = (file = chosen()) =>
    decide("mark", file, file?.marked ? "counts as a copy again" : "is marked as not a copy", {
      marked: !file?.marked,
    });
  const flip = (file = chosen()) => {
    const keeper = group()?.files[0].picture;
    if (keeper && file?.picture) openFlip(keeper, file.picture, file.alignment, signal);
  };
  const move = (/** @type {number[]} */ groups) =>
    act(async () => {
      const {
        moved,
        bytes,
        stayed,
        failed: lost,
      } = await json("moves", { body: { groups, edited } });
      toast(
        `Moved ${counted(moved, "file")} (${size(bytes)})${stayed + lost ? `; ${stayed + lost} left in place` : ""}`,
      );
    });
  const moveThis = () => group() && move([group()?.id ?? 0]);
  const moveAll = () =>
    found &&
    confirm(
      `Move the spare copies of all ${counted(found.ids.length, "group")} to ${found.holding.path}?`,
    ) &&
    move(found.ids);
  const undo = () =>
    act(async () => {
      const { restored, errors } = await json("undo", { method: "POST" });
      toast(
        errors[0] ??
          (restored ? `Put back ${counted(restored, "file")}` : "There is no move to undo"),
      );
    });
  const select = (/** @type {number} */ at) => {
    const cards = [...page.querySelectorAll(".member")];
    selected = Math.max(1, Math.min(at, cards.length - 1));
    cards.forEach((card, index) => (card.ariaCurrent = index === selected ? "true" : null));
    return cards[selected];
  };
  const shift = (/** @type {number} */ by) =>
    /** @type {HTMLElement | undefined} */ (select(selected + by))?.focus();

  /** @param {Member} file @param {number} at @param {AbortSignal} turn */
  function card(file, at, turn) {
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
              thumbnail(picture, turn),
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
      at === 0 && el("p", { class: "why" }, sentence(group()?.reason ?? "")),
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

  /** @param {AbortSignal} turn */
  function draw(turn) {
    const [shown, undoButton] = [
      group(),
      button("Undo the last move", undo, { "data-key": "undo" }, "U"),
    ];
    if (isFinding())
      return fill(page, empty("Looking for copies", "Each likely pair is aligned and compared."));
    if (!found?.searched) {
      const about =
        "Finds identical files, and copies that were resized, cropped, turned or retouched. Nothing is moved until you say so, and nothing is ever deleted.";
      return fill(
        page,
        empty(
          "Find the copies in your library",
          about,
          el(
            "div",
            { class: "actions" },
            button("Find duplicates", find, { class: "primary" }),
            undoButton,
          ),
        ),
      );
    }
    const again = button("Look again", find, { "data-key": "again" });
    if (!shown)
      return fill(
        page,
        empty(
          "No copies found",
          "Every picture here is one of a kind.",
          el("div", { class: "actions" }, again, undoButton),
        ),
      );
    /** @type {HTMLInputElement} */
    const tick = el("input", {
      type: "checkbox",
      checked: edited,
      change: () => (edited = tick.checked),
      "data-key": "edited",
    });
    const arrow = (
      /** @type {string} */ sign,
      /** @type {string} */ label,
      /** @type {number} */ by,
    ) =>
      button(sign, () => step(by), {
        "aria-label": label,
        title: label,
        "aria-disabled": String(!found?.ids[place() + by]),
        "data-key": `step${by}`,
      });
    refill(
      page,
      el(
        "div",
        { class: "bar" },
        el(
          "h1",
          {},
          `Group ${(place() + 1).toLocaleString()} of ${found.ids.length.toLocaleString()}`,
        ),
        arrow("↑", "Previous group", -1),
        arrow("↓", "Next group", 1),
        el("span", { class: "quiet end" }, found.outdated && "The library has changed."),
        again,
      ),
      el(
        "ul",
        { class: "members" },
        ...shown.files.slice(0, MOST_FILES).map((file, at) => card(file, at, turn)),
      ),
      shown.files.length > MOST_FILES &&
        el("p", { class: "quiet" }, `and ${counted(shown.files.length - MOST_FILES, "other")}`),
      el(
        "div",
        { class: "bar" },
        button("Move the copies away", moveThis, { class: "primary", "data-key": "move" }, "M"),
        el("label", {}, tick, " edited ones too"),
        undoButton,
        button("Move all groups…", moveAll, { class: "end", "data-key": "all" }),
      ),
      el(
        "p",
        { class: "quiet" },
        `Copies go to ${found.holding.path}. Nothing is deleted. Keys: ↑ ↓ change the group, ← → choose a copy.`,
      ),
    );
    select(selected);
  }

  const keys = {
    ArrowUp: () => step(-1),
    ArrowDown: () => step(1),
    ArrowLeft: () => shift(-1),
    ArrowRight: () => shift(1),
  };
  onKeys(document, { ...keys, F: flip, K: keep, N: part, M: moveThis, U: undo }, signal);
  const follow = () => !acting && loadedFor !== news() && load().catch(failInto(page));
  events.addEventListener("activity", follow, { signal });
  return {
    async update() {
      if (shownAt !== place()) await load().catch(failInto(page));
      if (!signal.aborted)
        showViewer(group()?.files.flatMap((file) => file.picture?.id ?? []) ?? [], null);
    },
  };
}
