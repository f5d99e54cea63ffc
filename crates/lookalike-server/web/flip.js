// Lays a copy over the picture to keep, aligned, to flip between the two.

import { button, el, fill, nameOf, onKeys, passingDialog } from "./dom.js";
import { preview } from "./thumbnail.js";

/** The size at which the copy is laid out before its transform, which keeps it sharp. */
const LAYOUT = 2000;

/**
 * @param {import("./api.js").Picture} keeper @param {import("./api.js").Picture} copy
 * @param {number[]} alignment
 */
export function openFlip(keeper, copy, [a, b, c, d, e, f]) {
  const { element, signal, close } = passingDialog("Flip between two copies", "flip");
  const [under, over] = [
    el("div", { class: "under" }, preview(keeper, signal)),
    el("div", { class: "copy" }, preview(copy, signal)),
  ];
  const [frame, label] = [
    el("div", { class: "frame" }, under, over),
    el("h2", { "aria-live": "polite" }),
  ];
  const shape = keeper.width / keeper.height;
  Object.assign(frame.style, { aspectRatio: String(shape), width: `min(92vw, ${78 * shape}vh)` });
  Object.assign(over.style, { width: `${LAYOUT}px`, height: `${LAYOUT}px` });

  let showsCopy = false;
  const flip = () => {
    showsCopy = !showsCopy;
    frame.classList.toggle("shows-copy", showsCopy);
    const { path, width, height } = showsCopy ? copy : keeper;
    const name = `${showsCopy ? "Copy" : "Keeper"}: ${nameOf(path)}`;
    fill(label, name, el("div", { class: "quiet" }, `${width} × ${height}`));
  };
  const align = new ResizeObserver(() => {
    const [x, y] = [frame.clientWidth, frame.clientHeight];
    over.style.transform = `matrix(${[(a * x) / LAYOUT, (b * y) / LAYOUT, (c * x) / LAYOUT, (d * y) / LAYOUT, e * x, f * y].join()})`;
  });
  align.observe(frame);
  signal.addEventListener("abort", () => align.disconnect());
  const flipButton = button("Flip", flip, { class: "primary end" }, "F");
  frame.addEventListener("click", flip);
  onKeys(element, { F: flip, ArrowLeft: flip, ArrowRight: flip }, signal);
  fill(
    element,
    el("div", { class: "bar" }, label, flipButton, button("Close", close)),
    el("div", { class: "stage" }, frame),
  );
  flipButton.focus();
  flip();
}
