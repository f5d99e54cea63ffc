// Pictures on the page. They come through `fetch`, since an image element cannot carry the token.

import { imageAddress } from "./api.js";
import { el, failed, nameOf } from "./dom.js";

/** @type {WeakMap<Element, () => void>} */
const waiting = new WeakMap();

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      waiting.get(target)?.();
    }
  },
  { rootMargin: "400px" },
);

/**
 * An image that loads when it nears the screen, and gives way to a note if it cannot.
 * @param {string} path @param {import("./api.js").Call & {signal: AbortSignal}} call @param {string} name
 */
export function image(path, call, name) {
  /** @type {HTMLImageElement} */
  const element = el("img", {
    alt: name,
    draggable: "false",
    class: "loading",
    load: () => element.classList.remove("loading"),
  });
  const load = () =>
    imageAddress(path, call).then(
      (address) => (element.src = address),
      (error) =>
        failed(error) &&
        element.replaceWith(
          el("span", { class: "unseen", title: error.message }, `${name} cannot be shown`),
        ),
    );
  waiting.set(element, load);
  watcher.observe(element);
  call.signal.addEventListener("abort", () => watcher.unobserve(element));
  return element;
}

/** @param {import("./api.js").Picture} picture @param {AbortSignal} signal */
export const thumbnail = ({ id, hash, path }, signal) =>
  image(`pictures/${id}/thumbnail`, { query: { v: hash }, signal }, nameOf(path));

/** Large, or the cached thumbnail while the file is offline. @param {import("./api.js").Picture} picture @param {AbortSignal} signal */
export function preview(picture, signal) {
  return picture.offline
    ? thumbnail(picture, signal)
    : image(`pictures/${picture.id}/preview`, { signal }, nameOf(picture.path));
}

/** A signal for each drawing of a view, which ends when the next begins. @param {AbortSignal} outer */
export function turns(outer) {
  let turn = new AbortController();
  outer.addEventListener("abort", () => turn.abort());
  return () => {
    turn.abort();
    turn = new AbortController();
    return turn.signal;
  };
}
