// A box dragged over the query, to search by that part of it.

import { button, el } from "./dom.js";
import { go, ids } from "./route.js";

/** A smaller drag, as a share of the picture, is taken for a click. */
const SMALLEST = 0.03;

/**
 * The query's image with its box. `update` draws the box that the address names.
 * @param {HTMLElement} image @param {{width: number, height: number}} picture
 */
export function regionPicker(image, { width, height }) {
  const box = el("div", { class: "box", hidden: true });
  const frame = el(
    "div",
    {
      class: "frame",
      tabindex: 0,
      role: "group",
      "aria-label":
        "The picture to search by. Arrow keys move a box over it; with Shift they resize it.",
    },
    image,
    box,
  );
  Object.assign(frame.style, {
    aspectRatio: `${width} / ${height}`,
    width: `min(100%, ${(36 * width) / height}vh)`,
  });
  const whole = button("Use the whole picture", () => go({ region: null }), { class: "plain" });
  const hint = el("p", { class: "quiet" }, "Drag a box to search by a part.");

  /** Left, top, width and height, as shares of the picture. @type {number[] | null} */
  let area = null;
  const draw = () => {
    box.hidden = whole.hidden = !area;
    hint.hidden = Boolean(area);
    const [left, top, across, down] = (area ?? []).map((share) => `${100 * share}%`);
    Object.assign(box.style, { left, top, width: across, height: down });
  };
  const commit = () => {
    const pixels = area?.map((share, at) =>
      Math.max(at < 2 ? 0 : 1, Math.floor(share * (at % 2 ? height : width))),
    );
    go({ region: pixels?.join() ?? null });
  };
  const clamp = (/** @type {number} */ share, low = 0, high = 1) =>
    Math.min(high, Math.max(low, share));
  const place = (/** @type {PointerEvent} */ event) => {
    const bounds = frame.getBoundingClientRect();
    return [
      clamp((event.clientX - bounds.left) / bounds.width),
      clamp((event.clientY - bounds.top) / bounds.height),
    ];
  };

  frame.addEventListener("pointerdown", (down) => {
    const [[x, y], drag] = [place(down), new AbortController()];
    frame.setPointerCapture(down.pointerId);
    area = null;
    const stretch = (/** @type {PointerEvent} */ event) => {
      const [toX, toY] = place(event);
      const [across, tall] = [Math.abs(toX - x), Math.abs(toY - y)];
      area =
        Math.min(across, tall) < SMALLEST
          ? null
          : [Math.min(x, toX), Math.min(y, toY), across, tall];
      draw();
    };
    frame.addEventListener("pointermove", stretch, { signal: drag.signal });
    frame.addEventListener("lostpointercapture", () => (drag.abort(), commit()), {
      signal: drag.signal,
    });
  });
  frame.addEventListener("keydown", (event) => {
    const direction = ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"].indexOf(event.key);
    if (direction < 0 || event.altKey) return;
    event.preventDefault();
    const [axis, step] = [direction % 2, direction < 2 ? -0.05 : 0.05];
    area ??= [0.25, 0.25, 0.5, 0.5];
    if (event.shiftKey) area[axis + 2] = clamp(area[axis + 2] + step, SMALLEST, 1 - area[axis]);
    else area[axis] = clamp(area[axis] + step, 0, 1 - area[axis + 2]);
    commit();
  });

  const update = () => {
    area =
      ids("region").length === 4
        ? ids("region").map((pixels, at) => pixels / (at % 2 ? height : width))
        : null;
    draw();
  };
  return { element: el("div", { class: "picker" }, frame, hint, whole), update };
}
