// The corner that shows the server's background jobs: their progress, and why they failed.

import { json } from "./api.js";
import { button, el, fill, fixed, focusView, sentence, size } from "./dom.js";
import { jobs, poll } from "./session.js";

export function showJobs() {
  fill(fixed("#progress"), ...jobs().map(([name, job]) => progress(name, job)));
  const errors = jobs().flatMap(([name, { error }]) => (error ? `${name}: ${error}` : []));
  const dismiss = () => {
    focusView();
    json("activity/errors", { method: "DELETE" }).then(poll).then(showJobs, showSilence);
  };
  showProblems(errors, button("Dismiss", dismiss));
}

/** In place of the jobs, while the server cannot be asked. @param {Error} error */
export function showSilence(error) {
  fill(fixed("#progress"));
  showProblems([sentence(error.message)], null);
}

/** @param {string[]} problems @param {HTMLElement | null} action */
function showProblems(problems, action) {
  const lines = problems.map((problem) => el("p", {}, problem));
  const box = lines.length ? el("div", { class: "job problem" }, ...lines, action) : null;
  // Each drawing is read out, and takes the focus from the button.
  if (fixed("#problems").textContent !== (box?.textContent ?? "")) fill(fixed("#problems"), box);
}

/** @param {string} name @param {import("./api.js").Job} job */
function progress(name, { stage, done, total, in_bytes: inBytes, note }) {
  if (!stage) return null;
  const amount = (/** @type {number} */ count) => (inBytes ? size(count) : count.toLocaleString());
  const counts = total ? ` ${amount(done)} of ${amount(total)}` : done ? ` ${amount(done)}` : "";
  return el(
    "p",
    { class: "job" },
    el("span", {}, `${name}: ${stage}${counts}${note ? ` (${note})` : ""}`),
    el("progress", { "aria-label": name, ...(total ? { value: done, max: total } : null) }),
  );
}
