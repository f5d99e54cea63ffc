// All that a view shows is in the address, as `#/search?like=7`, so links and Back work.

/** @typedef {Record<string, string | number | null>} Changes A null or empty value is left out. */

export function current() {
  const [view, query] = location.hash.replace(/^#\/?/, "").split("?");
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

/** The present address with some parameters changed. @param {Changes} changes */
export const linkWith = (changes) =>
  linkTo(current().view, { ...Object.fromEntries(current().query), ...changes });

/** A new search, in the same folder and with the same methods. @param {Changes} query */
export function searchLink(query) {
  const kept = ["folder", "method", "balance", "versus"].map((name) => [name, parameter(name)]);
  return linkTo("search", { ...query, ...Object.fromEntries(kept) });
}

/** @param {Changes} changes */
export const go = (changes) => location.assign(linkWith(changes));

/** As `go`, without a step in the history. @param {Changes} changes */
export const replace = (changes) => location.replace(linkWith(changes));
