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
import { memberCard } from "./member.js";
import { go, parameter } from "./route.js";
import { events, known, poll } from "./session.js";
import { turns } from "./thumbnail.js";
import { viewer } from "./viewer.js";

/** @typedef {import("./api.js").Member} Member */

/** A group of more files is shown only in part. */
const MOST_FILES = 100;

/** @type {import("./session.js").ViewMaker} */
export function duplicatesView(main, signal) {
  const page = el("div", { class: "review", tabindex: -1 });
  fill(main, page);
  const [nextLoad, nextDrawing, showViewer] = [turns(signal), turns(signal), viewer(signal)];
  /** @type {import("./api.js").Groups | null} */
  let found = null;
  let [selected, edited, acting, shownAt, loadedFor, drawn] = [1, false, false, -1, "", ""];
  const place = () =>
    Math.max(
      0,
      Math.min((Number(parameter("group")) || 1) - 1, (found?.ids.length ?? Infinity) - 1),
    );
  const isFinding = () => Boolean(known.activity?.finding_copies.stage);
  /** It changes when the groups may have, by another tab or the command line too. */
  const news = () => {
    const { searches, marks, revision, reports } = known.activity ?? {};
    return [isFinding(), searches, marks, revision, reports].join();
  };
  // None while the next is on its way, so that a key never acts on a group that the user has left.
  const group = () => (shownAt === place() && !isFinding() ? found?.groups[0] : undefined);
  const chosen = () => group()?.files[selected];

  async function load() {
    const offset = place();
    loadedFor = news();
    found = await json("duplicates", { query: { offset }, signal: nextLoad() });
    if (offset !== place() && found?.ids.length) {
      shownAt = -1;
      return load();
    }
    if (shownAt !== place()) [shownAt, selected] = [place(), 1];
    // Most news is of other pictures, and drawing again would make these blink.
    const state = JSON.stringify([shownAt, isFinding(), found]);
    if (state !== drawn) draw(nextDrawing());
    drawn = state;
  }

  /** @param {unknown} error */
  function fail(error) {
    drawn = "";
    failInto(page)(error);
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
    await poll().then(load).catch(fail);
    acting = false;
    page.ariaBusy = "false";
  }

  const find = () => act(() => json("duplicates", { method: "POST" }));
  const step = (/** @type {number} */ by) =>
    found?.ids[place() + by] && go({ group: place() + by + 1, view: null });
  /** @param {string} route @param {Member | undefined} file @param {(name: string) => string} done @param {object} more */
  const decide = (route, file, done, more = {}) =>
    file?.picture &&
    file.relation !== "original" &&
    act(async () => {
      const body = { picture: file.picture?.id, ...more };
      await json(`duplicates/${group()?.id}/${route}`, { method: "PUT", body });
      toast(done(nameOf(file.path)));
    });
  const keep = (file = chosen()) =>
    decide("keeper", file, (name) => `${name} is now the one to keep`);
  const part = (file = chosen()) => {
    // A mark is on a picture's bytes, whichever files hold them.
    const isTwin = (/** @type {Member} */ other) =>
      other !== file && other.picture?.hash === file?.picture?.hash;
    const twins = group()?.files.slice(1).filter(isTwin).length;
    const others = twins ? `, with ${counted(twins, "identical file")}` : "";
    const now = file?.marked ? "counts as a copy again" : "is marked as not a copy";
    return decide("mark", file, (name) => `${name} ${now}${others}`, { marked: !file?.marked });
  };
  const flip = (file = chosen()) => {
    const keeper = group()?.files[0].picture;
    if (keeper && file?.picture) openFlip(keeper, file.picture, file.alignment);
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

  /** @param {AbortSignal} turn */
  function draw(turn) {
    const [shown, undoButton] = [
      group(),
      button("Undo the last move", undo, { "data-key": "undo" }, "U"),
    ];
    if (isFinding())
      return refill(page, empty("Looking for copies", "Each likely pair is aligned and compared."));
    if (!found?.searched) {
      const about =
        "Finds identical files, and copies that were resized, cropped, turned or retouched. Nothing is moved until you say so, and nothing is ever deleted.";
      return refill(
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
      return refill(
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
        el("span", { class: "quiet hint" }, "Keys: ↑ ↓ change the group, ← → choose a copy."),
        el("span", { class: "quiet end" }, found.outdated && "The library has changed."),
        again,
      ),
      el(
        "ul",
        { class: "members" },
        ...shown.files
          .slice(0, MOST_FILES)
          .map((_, at) => memberCard(shown, at, { select, flip, keep, part }, turn)),
      ),
      shown.files.length > MOST_FILES &&
        el("p", { class: "quiet" }, `and ${counted(shown.files.length - MOST_FILES, "other")}`),
      el("p", { class: "quiet" }, `Copies go to ${found.holding.path}. Nothing is deleted.`),
      el(
        "div",
        { class: "bar moves" },
        button("Move the copies away", moveThis, { class: "primary", "data-key": "move" }, "M"),
        el("label", {}, tick, " edited ones too"),
        undoButton,
        button("Move all groups…", moveAll, { class: "end", "data-key": "all" }),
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
  const follow = () => !acting && loadedFor !== news() && load().catch(fail);
  events.addEventListener("activity", follow, { signal });
  return {
    async update() {
      if (shownAt !== place()) await load().catch(fail);
      if (!signal.aborted)
        showViewer(group()?.files.flatMap((file) => file.picture?.id ?? []) ?? [], null);
    },
  };
}
