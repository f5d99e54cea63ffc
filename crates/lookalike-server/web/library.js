// The grid of all pictures. Only the rows near the screen exist as elements.

import { json, pictures } from "./api.js";
import { button, counted, el, empty, failInto, failed, fill, focusView, refill } from "./dom.js";
import { folderButton } from "./folders.js";
import { lastPlace, linkWith, parameter, searchLink } from "./route.js";
import { events, isBusy } from "./session.js";
import { thumbnail, turns } from "./thumbnail.js";
import { viewer } from "./viewer.js";

/** Browsers cap an element's height. Past this, a pixel of scrolling moves the grid by more. */
const TALLEST = 8_000_000;
const SPARE_ROWS = 2;

/** What each folder's grid last showed, for coming back to it. @type {Map<string | null, number[]>} */
const lists = new Map();

/** @type {import("./session.js").ViewMaker} */
export function libraryView(main, signal) {
  const [bar, note, grid] = [
    el("div", { class: "bar" }),
    el("div"),
    el("div", { class: "grid", role: "list", "aria-label": "Pictures" }),
  ];
  fill(main, bar, note, grid);
  /** @type {number[]} */
  let ids = [];
  /** @type {Map<number, {element: HTMLElement, life: AbortController, shows?: string}>} */
  const tiles = new Map();
  /** @type {string | null | undefined} */
  let folder;
  const [nextLoad, showViewer] = [turns(signal), viewer(signal)];

  function layOut() {
    const width = grid.clientWidth;
    const columns = Math.max(3, Math.round(width / 190));
    const side = width / columns;
    const whole = Math.ceil(ids.length / columns) * side;
    const height = Math.min(whole, TALLEST);
    grid.style.height = `${height}px`;
    const scrolled = Math.max(0, -grid.getBoundingClientRect().top);
    const skipped = whole > height ? (scrolled * (whole - height)) / (height - innerHeight) : 0;
    const first = Math.max(0, Math.floor((scrolled + skipped) / side) - SPARE_ROWS) * columns;
    const near = ids.slice(
      first,
      first + (Math.ceil(innerHeight / side) + 2 * SPARE_ROWS) * columns,
    );
    drop((id) => !near.includes(id));
    const fresh = near.filter((id) => !tiles.has(id));
    for (const id of fresh)
      tiles.set(id, {
        element: el("div", { class: "tile", role: "listitem" }),
        life: new AbortController(),
      });
    describe(fresh);
    near.forEach((id, at) => {
      const element = /** @type {HTMLElement} */ (tiles.get(id)?.element);
      const [column, row] = [(first + at) % columns, Math.floor((first + at) / columns)];
      Object.assign(element.style, {
        width: `${side}px`,
        height: `${side}px`,
        left: `${column * side}px`,
        top: `${row * side - skipped}px`,
      });
      // In order, so that Tab goes through the grid as the eye does.
      if (grid.children[at] !== element) grid.insertBefore(element, grid.children[at] ?? null);
    });
  }

  /** @param {(id: number) => boolean} unwanted */
  function drop(unwanted) {
    for (const [id, { element, life }] of tiles) {
      if (!unwanted(id)) continue;
      life.abort();
      if (element.contains(document.activeElement)) focusView();
      element.remove();
      tiles.delete(id);
    }
  }

  /** Brings up to date those of the tiles that are still there a moment later. @param {number[]} some */
  async function describe(some) {
    await new Promise((resolve) => setTimeout(resolve, 20));
    const found = await pictures(
      some.filter((id) => tiles.has(id)),
      signal,
    ).catch((error) => (failed(error), []));
    for (const picture of found) {
      const [tile, shows] = [tiles.get(picture.id), `${picture.hash} ${picture.offline}`];
      if (!tile || tile.shows === shows) continue;
      tile.shows = shows;
      fill(
        tile.element,
        el(
          "a",
          { href: searchLink({ like: picture.id }), title: `Find pictures like ${picture.path}` },
          thumbnail(picture, tile.life.signal),
        ),
        picture.offline && el("span", { class: "tag" }, "offline"),
        el(
          "a",
          {
            class: "over",
            href: linkWith({ view: picture.id }),
            "aria-label": "View large",
            title: "View large",
          },
          "⤢",
        ),
      );
    }
  }

  /** While the user is further down, new pictures wait behind a button. */
  async function load() {
    const turn = nextLoad();
    /** @type {number[]} */
    const latest = await json("library", { query: { folder: folder ?? null }, signal: turn });
    const held = scrollY > 100 && new Set(latest);
    ids = held ? ids.filter((id) => held.has(id)) : latest;
    lists.set(folder ?? null, ids);
    const refresh = () => {
      scrollTo(0, 0);
      load().catch(failInto(note));
    };
    refill(
      bar,
      el("h1", {}, counted(latest.length, "picture")),
      folderButton(turn),
      el(
        "span",
        { class: "quiet hint" },
        "Click a picture to find those like it, or drop or paste one.",
      ),
      latest.length !== ids.length &&
        button("Show the changes", refresh, { class: "primary floating" }),
    );
    const nothing = isBusy()
      ? empty("Looking for pictures", "They appear here as they are read.")
      : empty(
          "No pictures here",
          "Name a folder of them: lookalike serve ~/Pictures",
          el("a", { href: "#/status" }, "See what was skipped"),
        );
    fill(note, ids.length === 0 && nothing);
    describe([...tiles.keys()]);
    layOut();
  }

  addEventListener("resize", layOut, { signal });
  addEventListener("scroll", layOut, { signal, passive: true });
  events.addEventListener("status", () => load().catch(failInto(note)), { signal });
  signal.addEventListener("abort", () => drop(() => true));
  return {
    async update() {
      if (folder !== parameter("folder")) {
        folder = parameter("folder");
        drop(() => true);
        ids = lists.get(folder) ?? [];
        layOut();
        scrollTo(0, lastPlace());
        await load().catch(failInto(note));
        if (signal.aborted) return;
      }
      showViewer(ids, null);
    },
  };
}
