// The token, which comes in a login link and is shared between tabs.

const linked = () => /^#token=(\w+)$/.exec(location.hash)?.[1];

// Fixed until the page is loaded again: what it shows of one run of the server, such as a group's
// id, means something else to the next.
export const token = linked() ?? localStorage.getItem("token");

// It stays out of the history, and of links that are passed on.
if (linked()) history.replaceState(null, "", history.state?.before || "#/library");

/** For when the server has accepted it. An old link must not log the other tabs out. */
export const shareToken = () => token && localStorage.setItem("token", token);

/** For when the server has refused it: loads the page again once another tab has a newer one. */
export function awaitNewToken() {
  const check = () => (localStorage.getItem("token") ?? token) !== token && location.reload();
  addEventListener("storage", check);
  check();
}

/**
 * A login link differs from the page's address only after `#`, so opening it loads nothing.
 * @param {string} before The address to return to. @returns Whether the address is such a link.
 */
export function followLoginLink(before) {
  if (!linked()) return false;
  history.replaceState({ before }, "");
  location.reload();
  return true;
}
