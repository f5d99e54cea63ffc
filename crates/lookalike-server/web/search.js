// A search: the query and its controls on one side, and the hits of one or two methods.

import { Failure, json, pictures } from "./api.js";
import { button, el, empty, failInto, fill, nameOf, refill } from "./dom.js";
import { chosenMethods, drawControls, toggle } from "./query.js";
import { regionPicker } from "./region.js";
import { current, ids, linkWith, parameter, placeToResume, replace, searchLink } from "./route.js";
import { events, isBusy, known, uploads } from "./session.js";
import { image, preview, thumbnail, turns } from "./thumbnail.js";
import { viewer } from "./viewer.js";

/** @typedef {import("./api.js").Hit} Hit */

const PAGE = 60;
const MOST_HITS = 960;

/** @type {import("./session.js").ViewMaker} */
export function searchView(main, signal) {
  const [stage, controls, results] = [
    el("div"),
    el("div", { class: "controls", tabindex: -1 }),
    el("div", { class: "results", tabindex: -1 }),
  ];
  fill(
    main,
    el(
      "div",
      { class: "search" },
      el("aside", { "aria-label": "Query" }, stage, controls),
      results,
    ),
  );
  const [nextQuery, nextSearch, showViewer] = [turns(signal), turns(signal), viewer(signal)];
  let [queryKey, searchKey, searching, renewalDue] = ["", "", 0, false];
  /** @type {{update: () => void} | null} */
  let picker = null;
  /** @type {Hit[]} */
  let hits = [];

  async function search() {
    const turn = nextSearch();
    drawControls(controls, turn);
    const methods = chosenMethods();
    const lists = await Promise.all(methods.map(({ spec }) => find(spec, turn)));
    hits = lists.flat();
    const k = Number(parameter("k") ?? PAGE);
    const more =
      k < MOST_HITS &&
      lists[0].length >= k &&
      button("Show more", () => replace({ k: 2 * k }), { class: "more", "data-key": "more" });
    const columns = lists.map((list, at) =>
      column(methods.length > 1 ? methods[at].name : "Pictures like this", list, at, turn),
    );
    refill(
      results,
      el("div", { class: methods.length > 1 ? "columns two" : "columns" }, ...columns),
      more,
    );
  }

  async function update() {
    const query = `${parameter("upload")} ${parameter("upload") ?? ids("like")[0]}`;
    const place = query === queryKey ? 0 : placeToResume();
    if (query !== queryKey) {
      [queryKey, picker] = [query, null];
      scrollTo(0, 0);
      const turn = nextQuery();
      showQuery(stage, turn).then(
        (made) => ((picker = made), made.update()),
        () => turn.aborted || fill(stage),
      );
    }
    picker?.update();
    const parameters = current().query;
    parameters.delete("view");
    if (String(parameters) !== searchKey || !searchKey) {
      searchKey = String(parameters);
      searching += 1;
      results.ariaBusy = "true";
      await search().catch(failInto(results));
      searching -= 1;
      results.ariaBusy = String(searching > 0);
    }
    if (signal.aborted) return;
    if (place) scrollTo(0, place);
    showViewer([...new Set(hits.map((hit) => hit.id))], {
      summary,
      similarities: new Map(hits.toReversed().map((hit) => [hit.id, hit.similarity])),
    });
    if (renewalDue) renew();
  }

  // Hits are not shuffled under the user while pictures arrive, unless there were none yet.
  let held = known.status?.methods.join();
  const renew = () => {
    // Starting again at every change, a slow search would never end.
    renewalDue = searching > 0;
    if (renewalDue) return;
    if (hits.length > 0 && (isBusy() || held === known.status?.methods.join())) return;
    [held, searchKey] = [known.status?.methods.join(), ""];
    update();
  };
  events.addEventListener("status", renew, { signal });
  return { update };
}

function upload() {
  const name = parameter("upload");
  if (name && !uploads.has(name))
    throw new Failure(
      404,
      "That picture was not kept",
      "Pictures that you drop are forgotten when the page is loaded again. Drop it once more.",
    );
  return name ? uploads.get(name) : undefined;
}

/** @param {AbortSignal} signal @returns {Promise<import("./api.js").Summary>} */
async function summary(signal) {
  return upload()
    ? json("summary", { body: upload(), signal })
    : json(`pictures/${ids("like")[0]}/summary`, { signal });
}

/** @param {HTMLElement} stage @param {AbortSignal} signal */
async function showQuery(stage, signal) {
  const file = upload();
  const [picture] = file ? [] : await pictures(ids("like").slice(0, 1), signal);
  const picker = file
    ? regionPicker(image("preview", { body: file, signal }, file.name), await summary(signal))
    : regionPicker(preview(picture, signal), picture);
  fill(
    stage,
    el("h1", { title: picture?.path ?? "" }, file?.name ?? nameOf(picture.path)),
    picker.element,
  );
  return picker;
}

/** @param {string} method @param {AbortSignal} signal @returns {Promise<Hit[]>} */
async function find(method, signal) {
  const named = ["like", "unlike", "region", "folder"].map((name) => [name, parameter(name)]);
  const query = {
    ...Object.fromEntries(named),
    method,
    k: parameter("k") ?? PAGE,
    include_self: false,
  };
  return (await json("search", { query, body: upload(), signal })).hits;
}

/** @param {string} title @param {Hit[]} hits @param {number} side @param {AbortSignal} signal */
function column(title, hits, side, signal) {
  const nothing = empty(
    "Nothing to compare with",
    isBusy() ? "Pictures are still being read." : "This folder has no other pictures.",
  );
  const list = el(
    "ol",
    { class: "hits" },
    ...hits.map((hit, at) => card(hit, `${side}-${at}`, signal)),
  );
  return el("section", { "aria-label": title }, el("h2", {}, title), hits.length ? list : nothing);
}

/** @param {Hit} hit @param {string} key @param {AbortSignal} signal */
function card(hit, key, signal) {
  const name = nameOf(hit.path);
  /** @param {"like" | "unlike"} list @param {string} sign @param {string} title */
  const mark = (list, sign, title) =>
    button(sign, () => toggle(list, hit.id), {
      title,
      "aria-label": `${title}: ${name}`,
      "data-key": `${list}-${key}`,
    });
  return el(
    "li",
    { class: "hit" },
    el(
      "div",
      { class: "tile" },
      el("a", { href: linkWith({ view: hit.id }), title: hit.path }, thumbnail(hit, signal)),
      el(
        "span",
        { class: "tag", title: "Score" },
        `${hit.score.toFixed(2)}${hit.offline ? " · offline" : ""}`,
      ),
      el(
        "a",
        {
          class: "over",
          href: searchLink({ like: hit.id }),
          "aria-label": `Search by ${name}`,
          title: "Search by this",
        },
        "⌕",
      ),
    ),
    el(
      "div",
      { class: "caption" },
      el("span", {}, name),
      mark("like", "+", "More like this"),
      mark("unlike", "−", "Less like this"),
    ),
  );
}
