// What the page knows of the server, kept fresh by polling, and the pictures dropped on it.

import { json } from "./api.js";

/**
 * @typedef {{update: () => void}} View A view is made once, and told when its address changes.
 * @typedef {(main: HTMLElement, signal: AbortSignal) => View} ViewMaker
 */

/** Sends `activity` after each poll, and `status` when pictures, folders or skipped files change. */
export const events = new EventTarget();

export const known = {
  /** @type {import("./api.js").Activity | null} */
  activity: null,
  /** @type {import("./api.js").Status | null} */
  status: null,
};

/** Dropped, pasted or picked files, by the name in their address. They last as long as the tab. */
export const uploads = /** @type {Map<string, File>} */ (new Map());

let statusDue = 0;
let statusKey = "";
let lastPoll = Promise.resolve();

export const isBusy = () => jobs().some(([, job]) => job.stage);

/** @returns {[string, import("./api.js").Job][]} */
export function jobs() {
  const { activity } = known;
  if (!activity) return [];
  return [
    ["Library", activity.indexing],
    ["Adding subject", activity.adding_method],
    ["Duplicates", activity.finding_copies],
    ["Moving", activity.moving],
  ];
}

/** Asks how things stand. Polls take turns, so that an older answer never replaces a newer. */
export const poll = () => (lastPoll = lastPoll.then(refresh, refresh));

async function refresh() {
  const activity = await json("activity");
  known.activity = activity;
  const key = `${activity.revision} ${activity.reports} ${isBusy()}`;
  // A status costs more in a large library, so while jobs run it is asked for less often.
  if (key !== statusKey && (!isBusy() || performance.now() >= statusDue)) {
    const started = performance.now();
    known.status = await json("status");
    statusDue = performance.now() + Math.max(900, 20 * (performance.now() - started));
    statusKey = key;
    events.dispatchEvent(new Event("status"));
  }
  events.dispatchEvent(new Event("activity"));
}
