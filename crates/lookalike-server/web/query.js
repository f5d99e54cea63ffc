// The panel beside a search: the examples marked so far, and the choice of method.

import { json, pictures } from "./api.js";
import { button, el, failInto, nameOf, refill } from "./dom.js";
import { folderButton } from "./folders.js";
import { go, ids, parameter, replace } from "./route.js";
import { known, poll } from "./session.js";
import { thumbnail } from "./thumbnail.js";

const JOINED = "look+subject";
const NAMES = new Map([
  ["look", "Look: colour and texture"],
  ["subject", "Subject: what it shows"],
  [JOINED, "Look and subject"],
]);

/** The methods that can be searched with, the default first. */
function methods() {
  const held = known.status?.methods ?? [];
  const usual = ["look", "subject"].filter((name) => held.includes(name));
  return [...new Set([...(usual.length === 2 ? [JOINED] : []), ...usual, ...held])];
}

/** The one or two methods that the address names, as names to show and specs to send. */
export function chosenMethods() {
  const chosen = [
    parameter("method") ?? methods()[0] ?? "",
    ...(parameter("versus") ? [parameter("versus") ?? ""] : []),
  ];
  const balance = parameter("balance");
  return chosen.map((name) => ({
    name: NAMES.get(name) ?? name,
    spec: name === JOINED && balance ? `${name}:balance=${balance}` : name,
  }));
}

/** Marks a picture, or takes the mark back. @param {"like" | "unlike"} list @param {number} id */
export function toggle(list, id) {
  const without = (/** @type {string} */ name) => ids(name).filter((other) => other !== id);
  const lists = { like: without("like"), unlike: without("unlike") };
  if (!ids(list).includes(id)) lists[list].push(id);
  go({ like: lists.like.join(), unlike: lists.unlike.join() });
}

/** @param {HTMLElement} element @param {AbortSignal} signal */
export function drawControls(element, signal) {
  const [held, method] = [methods(), parameter("method") ?? methods()[0]];
  const addSubject = () =>
    json("methods/subject", { method: "PUT" }).then(poll).catch(failInto(element));
  const offer = el(
    "div",
    { class: "offer" },
    button("Add subject", addSubject, { "data-key": "subject" }),
    el(
      "p",
      { class: "quiet" },
      "Also search by what pictures show. This downloads a 10 MB network from huggingface.co, once.",
    ),
  );
  refill(
    element,
    marked("like", "More like", signal),
    marked("unlike", "Less like", signal),
    el("div", { class: "field" }, el("span", {}, "Search in"), folderButton(signal)),
    held.length > 1 && choice("method", "Method", held, method),
    [method, parameter("versus")].includes(JOINED) && balance(),
    held.length > 1 &&
      choice("versus", "Side by side with", ["", ...held], parameter("versus") ?? ""),
    !held.includes("subject") && offer,
  );
}

/** @param {"like" | "unlike"} list @param {string} title @param {AbortSignal} signal */
function marked(list, title, signal) {
  // Without an upload, the first example is the query itself.
  const marks = ids(list).slice(list === "like" && !parameter("upload") ? 1 : 0);
  if (marks.length === 0) return null;
  const chips = el("div", { class: "chips" });
  const chip = (/** @type {import("./api.js").Picture} */ picture) =>
    el(
      "button",
      {
        type: "button",
        click: () => toggle(list, picture.id),
        title: "Take this mark back",
        "aria-label": `Unmark ${nameOf(picture.path)}`,
      },
      thumbnail(picture, signal),
    );
  pictures(marks, signal).then((found) => {
    chips.append(...found.map(chip));
    // A picture that has left the library takes its mark along.
    const lost = marks.filter((id) => !found.some((picture) => picture.id === id));
    if (lost.length)
      replace({
        [list]: ids(list)
          .filter((id) => !lost.includes(id))
          .join(),
      });
  }, failInto(chips));
  return el("div", { class: "field" }, el("span", {}, title), chips);
}

/** @param {string} name @param {string} label @param {string[]} values @param {string} chosen */
function choice(name, label, values, chosen) {
  const options = values.map((value) =>
    el("option", { value, selected: value === chosen }, NAMES.get(value) ?? (value || "Nothing")),
  );
  /** @type {HTMLSelectElement} */
  const select = el(
    "select",
    { "data-key": name, "aria-label": label, change: () => go({ [name]: select.value }) },
    ...options,
  );
  return el("div", { class: "field" }, el("span", {}, label), select);
}

function balance() {
  const change = () => replace({ balance: slider.value });
  /** @type {HTMLInputElement} */
  const slider = el("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.05,
    value: parameter("balance") ?? 0.5,
    change,
    "data-key": "balance",
    "aria-label": "Balance between look and subject",
  });
  return el("div", { class: "balance" }, "Look", slider, "Subject");
}
