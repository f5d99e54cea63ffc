// Builds elements and words. Text only ever goes in as text.

import { Failure } from "./api.js";

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * An element. A function is a listener (`click`); `true` sets an attribute and `false` leaves it out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | ((event: any) => unknown)>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(
    ...children.filter((child) => child instanceof Node || typeof child === "string"),
  );
}

/**
 * Draws into an element again, and gives the focus back to the control of the same `data-key`, or
 * else to the element.
 * @param {HTMLElement} element @param {Child[]} children
 */
export function refill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  fill(element, ...children);
  if (!focused) return;
  const same = element.querySelector(`[data-key="${focused.getAttribute("data-key")}"]`);
  (same instanceof HTMLElement ? same : element).focus({ preventScroll: true });
}

/** @param {string} selector One that the page's own markup has. */
export const fixed = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** Where the focus goes when what had it is gone. */
export const focusView = () => fixed("main").focus({ preventScroll: true });

/**
 * @param {string} label @param {() => unknown} click
 * @param {Record<string, string | boolean>} attributes @param {string} [key] Its keyboard shortcut.
 */
export function button(label, click, attributes = {}, key) {
  const shortcut = key ? { "aria-keyshortcuts": key } : null;
  return el(
    "button",
    { type: "button", click, ...shortcut, ...attributes },
    label,
    key && el("kbd", { "aria-hidden": "true" }, key),
  );
}

/**
 * A modal dialog that is removed when the signal ends.
 * @param {string} label @param {string} style @param {AbortSignal} signal @param {() => void} dismiss
 */
export function dialog(label, style, signal, dismiss) {
  const cancel = (/** @type {Event} */ event) => {
    event.preventDefault();
    dismiss();
  };
  const element = el("dialog", { "aria-label": label, class: style, cancel });
  document.body.append(element);
  element.showModal();
  signal.addEventListener("abort", () => {
    element.close();
    element.remove();
    // What opened it may have been drawn again since.
    if (document.activeElement === document.body) focusView();
  });
  return element;
}

/**
 * A dialog that is not in the address, and so closes when that changes.
 * @param {string} label @param {string} style
 */
export function passingDialog(label, style) {
  const life = new AbortController();
  const [{ signal }, close] = [life, () => life.abort()];
  addEventListener("hashchange", close, { signal });
  return { element: dialog(label, style, signal, close), signal, close };
}

/**
 * Runs an action on each of some keys, unless the user is typing.
 * @param {EventTarget} target @param {Record<string, () => unknown>} actions @param {AbortSignal} signal
 */
export function onKeys(target, actions, signal) {
  const listener = (/** @type {any} */ event) => {
    const elsewhere =
      event.target.matches("select, input:not([type=checkbox])") ||
      (target === document && event.target.closest("dialog"));
    const action = actions[event.key.length === 1 ? event.key.toUpperCase() : event.key];
    if (!action || elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // Letters make decisions, so one that is held down counts once.
    if (!event.repeat || event.key.length > 1) action();
  };
  target.addEventListener("keydown", listener, { signal });
}

/** @param {string} title @param {Child[]} children */
export function empty(title, ...children) {
  return el(
    "div",
    { class: "empty" },
    el("h2", {}, title),
    ...children.map((child) => (typeof child === "string" ? el("p", {}, child) : child)),
  );
}

/** What to show in place of something that failed; nothing if it was only called off. @param {unknown} error */
export function failed(error) {
  if (error instanceof DOMException && error.name === "AbortError") return null;
  if (!(error instanceof Failure)) throw error;
  return el(
    "div",
    { role: "alert" },
    empty(sentence(error.message), error.help && sentence(error.help)),
  );
}

/** For `catch`: shows the failure inside an element. @param {Element} element */
export const failInto = (element) => (/** @type {unknown} */ error) => {
  const message = failed(error);
  if (message) fill(element, message);
};

let toastTimer = 0;

/** Says something briefly, to screen readers too. @param {string} message */
export function toast(message) {
  fill(fixed("#toast"), el("p", {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(fixed("#toast")), 6000);
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Only on Windows does a backslash part folders. @param {string} path */
export const nameOf = (path) => path.split(path.startsWith("/") ? "/" : /[/\\]/).pop() || path;

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB"][power]}`;
}
