// Starts the page: logs in, polls, shows the view that the address names, and takes in pictures.

import { Failure, isLoggedIn, logIn } from "./api.js";
import { el, empty, failed, fill, fixed, sentence, size } from "./dom.js";
import { duplicatesView } from "./duplicates.js";
import { libraryView } from "./library.js";
import { current, searchLink } from "./route.js";
import { searchView } from "./search.js";
import { isBusy, jobs, known, poll, uploads } from "./session.js";
import { statusView } from "./status.js";

/** @type {Map<string, import("./session.js").ViewMaker>} */
const VIEWS = new Map([
  ["library", libraryView],
  ["search", searchView],
  ["duplicates", duplicatesView],
  ["status", statusView],
]);

/** @type {{name: string, view?: import("./session.js").View, life: AbortController} | null} */
let shown = null;

function show() {
  logIn();
  if (!known.status) return;
  const name = current().view;
  if (shown?.name !== name) {
    const first = !shown;
    shown?.life.abort();
    const [main, life] = [fixed("main"), new AbortController()];
    fill(main, empty("There is no such page", el("a", { href: "#/library" }, "Go to the library")));
    window.scrollTo(0, 0);
    shown = { name, life, view: VIEWS.get(name)?.(main, life.signal) };
    document.title = `${sentence(name)} · lookalike`;
    for (const link of fixed("nav").querySelectorAll("a"))
      link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    if (!first) main.focus({ preventScroll: true });
  }
  shown.view?.update();
}

/** @param {string} name @param {import("./api.js").Job} job */
function jobLine(name, { stage, done, total, in_bytes: inBytes, note, error }) {
  if (error) return el("p", { class: "job problem" }, `${name}: ${error}`);
  if (!stage) return null;
  const amount = (/** @type {number} */ count) => (inBytes ? size(count) : count.toLocaleString());
  const counts = total ? ` ${amount(done)} of ${amount(total)}` : done ? ` ${amount(done)}` : "";
  const bar = el("progress", {
    "aria-label": name,
    ...(total ? { value: done, max: total } : null),
  });
  return el(
    "p",
    { class: "job" },
    el("span", {}, `${name}: ${stage}${counts}${note ? ` (${note})` : ""}`),
    bar,
  );
}

function showLogin() {
  shown?.life.abort();
  [shown, known.status] = [null, null];
  fill(
    fixed("main"),
    empty(
      "Open the link from your terminal",
      "lookalike serve prints a link that logs this browser in. Each run makes a new one.",
    ),
  );
}

async function keepFresh() {
  try {
    if (!isLoggedIn()) throw new Failure(401, "", null);
    const hadStatus = known.status !== null;
    await poll();
    fill(fixed("#jobs"), ...jobs().map(([name, job]) => jobLine(name, job)));
    const count = (known.status?.skipped_count ?? 0) + (known.status?.offline_folders.length ?? 0);
    Object.assign(fixed("#troubles"), {
      hidden: count === 0,
      textContent: count.toLocaleString(),
      title: "Skipped files and offline folders",
    });
    if (!hadStatus) show();
  } catch (error) {
    if (error instanceof Failure && error.status === 401) {
      showLogin();
      // A login link differs only after `#`, so opening it here would not load the page again.
      addEventListener("hashchange", () => location.reload(), { once: true });
      return;
    }
    fill(
      fixed("#jobs"),
      el(
        "p",
        { class: "job problem", role: "alert" },
        failed(error)?.querySelector("h2")?.textContent,
      ),
    );
  }
  setTimeout(keepFresh, document.hidden ? 5000 : isBusy() ? 400 : 1500);
}

/** @param {File | undefined} file */
function searchBy(file) {
  if (!file) return;
  const upload = Date.now().toString(36);
  uploads.set(upload, file);
  location.assign(searchLink({ upload }));
}

function takeInPictures() {
  const [input, overlay] = [/** @type {HTMLInputElement} */ (fixed("#file")), fixed("#drop")];
  fixed("#pick").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    searchBy(input.files?.[0]);
    input.value = "";
  });
  addEventListener("paste", (event) => searchBy(event.clipboardData?.files[0]));
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    overlay.hidden = false;
  });
  overlay.addEventListener("dragleave", () => (overlay.hidden = true));
  addEventListener("drop", (event) => {
    event.preventDefault();
    overlay.hidden = true;
    searchBy(event.dataTransfer?.files[0]);
  });
}

logIn();
takeInPictures();
addEventListener("hashchange", show);
keepFresh();
