// All that a view shows is in the address, as `#/search?like=7`, so links and Back work.

/** @typedef {Record<string, string | number | null>} Changes A null or empty value is left out. */

export function current(hash = location.hash) {
  const [view, query] = hash.replace(/^#\/?/, "").split("?");
  return { view: view || "library", query: new URLSearchParams(query) };
}

/** @param {string} name */
export const parameter = (name) => current().query.get(name);

/** The numbers in a parameter such as `3,14`. @param {string} name */
export const ids = (name) => (parameter(name) ?? "").split(",").filter(Boolean).map(Number);

/** @param {string} view @param {Changes} parameters */
export function linkTo(view, parameters) {
  const kept = Object.entries(parameters).filter(([, value]) => value !== null && value !== "");
  const query = new URLSearchParams(kept.map(([name, value]) => [name, String(value)]));
  return `#/${view}${kept.length ? "?" : ""}${String(query).replaceAll("%2C", ",")}`;
}

/** An address, by default the present one, with some parameters changed. @param {Changes} changes */
export function linkWith(changes, hash = location.hash) {
  const { view, query } = current(hash);
  return linkTo(view, { ...Object.fromEntries(query), ...changes });
}

/** A new search, in the same folder and with the same methods. @param {Changes} query */
export function searchLink(query) {
  const kept = ["folder", "method", "balance", "versus"].map((name) => [name, parameter(name)]);
  return linkTo("search", { ...query, ...Object.fromEntries(kept) });
}

/** @param {Changes} changes */
export const go = (changes) => location.assign(linkWith(changes));

/** As `go`, without a step in the history. @param {Changes} changes */
export function replace(changes) {
  const oldURL = location.href;
  history.replaceState(history.state, "", linkWith(changes));
  dispatchEvent(new HashChangeEvent("hashchange", { oldURL }));
}

/** How far each address was scrolled when it was left. @type {Map<string, number>} */
const places = new Map();
let [cameBack, goingBack] = [false, false];

/** Notes a step in the history. @param {string | null} from The address before it. */
export function arrive(from) {
  const [left, here] = [from && linkWith({ view: null }, from), linkWith({ view: null })];
  if (left) places.set(left, scrollY);
  [cameBack, goingBack] = [history.state !== null, false];
  if (!cameBack) history.replaceState({ openedOver: left === here }, "");
}

/** How far the present address was last scrolled. */
export const lastPlace = () => places.get(linkWith({ view: null })) ?? 0;

/** The same if Back or Forward led here, and else the top. */
export const placeToResume = () => (cameBack ? lastPlace() : 0);

/** Closes the large view, and leaves no step in the history that Back would seem to skip. */
export function closeView() {
  if (!history.state?.openedOver) return replace({ view: null });
  if (!goingBack) history.back();
  goingBack = true;
}
