// Starts the page: logs in, polls, shows the view that the address names, and takes in pictures.

import { Failure } from "./api.js";
import { el, empty, fill, fixed, focusView, sentence } from "./dom.js";
import { duplicatesView } from "./duplicates.js";
import { showJobs, showSilence } from "./jobs.js";
import { libraryView } from "./library.js";
import { awaitNewToken, followLoginLink, shareToken, token } from "./login.js";
import { arrive, current, searchLink } from "./route.js";
import { searchView } from "./search.js";
import { isBusy, known, poll, uploads } from "./session.js";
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
    if (!first) focusView();
  }
  shown.view?.update();
}

function showLogin() {
  shown?.life.abort();
  [shown, known.status, known.activity] = [null, null, null];
  showJobs();
  awaitNewToken();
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
    if (!token) throw new Failure(401, "", null);
    const hadStatus = known.status !== null;
    await poll();
    showJobs();
    const count = (known.status?.skipped_count ?? 0) + (known.status?.offline_folders.length ?? 0);
    Object.assign(fixed("#troubles"), {
      hidden: count === 0,
      textContent: count.toLocaleString(),
      title: "Skipped files and offline folders",
    });
    if (!hadStatus) {
      shareToken();
      show();
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.status === 401) return showLogin();
    showSilence(error);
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

history.scrollRestoration = "manual";
arrive(null);
takeInPictures();
addEventListener("hashchange", ({ oldURL }) => {
  const from = new URL(oldURL).hash;
  if (followLoginLink(from)) return;
  arrive(from);
  show();
});
keepFresh();
