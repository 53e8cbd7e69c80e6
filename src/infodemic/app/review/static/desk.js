// The desk's pages, each with its own address after "#", kept in step with the server.
// A page is a function of its address that returns its `node`, a `fetch` for its data, and a `show` for that.
import { act, showProblem } from "./actions.js";
import { NoConnection } from "./api.js";
import { claimPage } from "./claim.js";
import { $, shortcut } from "./dom.js";
import { markPage } from "./header.js";
import { accountPage, accountsPage, checkPage, checksPage, groupPage, searchPage } from "./pages.js";
import { registerPage } from "./register.js";

const PAGES = {
  "claims": [registerPage, "Claims"], "claim": [claimPage, "Claims"], "search": [searchPage, "Claims"],
  "fact-checks": [checksPage, "Fact-checks"], "fact-check": [checkPage, "Fact-checks"],
  "accounts": [accountsPage, "Accounts"], "account": [accountPage, "Accounts"], "group": [groupPage, "Accounts"],
};
let page, version, isStale = false;

async function load() {
  if (!isStale) return; // an earlier call in the line has done it
  isStale = false;
  const own = page;
  const data = await own.fetch().catch((error) => {
    // A claim that was undone must not stay on show. With no server, what is there is still worth reading.
    if (own === page && !(own.node.isConnected && error instanceof NoConnection)) $("page").replaceChildren();
    version = null; // so that it is tried again
    throw error;
  });
  if (own !== page) return;
  document.title = `${own.show(data)} · infodemic`;
  if (own.node.isConnected) return;
  $("page").replaceChildren(own.node);
  $("page").focus({ preventScroll: true });
  scrollTo(0, history.state?.scrolled ?? 0);
}

function reload() {
  isStale = true;
  act(load, true);
}

function go() {
  const [, name, id, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)/);
  const [make, section] = Object.hasOwn(PAGES, name) ? PAGES[name] : PAGES.claims;
  for (const dialog of document.querySelectorAll("dialog.asking")) dialog.remove();
  showProblem(null);
  markPage(section);
  page = make(decodeURIComponent(id), new URLSearchParams(query));
  reload();
}

addEventListener("status", ({ detail }) => {
  if (!detail.run) return location.replace("add.html");
  if (!page) go();
  else if (detail.version !== version) reload();
  version = detail.version;
});
addEventListener("hashchange", () => page && go());
addEventListener("changed", reload);
history.scrollRestoration = "manual";
addEventListener("scrollend", () => page?.node.isConnected && history.replaceState({ scrolled: scrollY }, ""));
document.addEventListener("keydown", (event) => {
  const box = document.querySelector("main [type=search]");
  if (shortcut(event) !== "/" || !box) return;
  event.preventDefault();
  box.focus();
});
