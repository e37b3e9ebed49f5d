// The frame around the views, and the choice of view.

import { may, me, savedToken, signIn, signOut } from "./api.js";
import { audit } from "./audit.js";
import { fill, h, quoted, svg } from "./dom.js";
import { erase } from "./erase.js";
import { overview } from "./overview.js";
import { playground } from "./playground.js";
import { reviews } from "./reviews.js";
import { current, link } from "./route.js";
import { sessions } from "./sessions.js";
import { brand, signInPage } from "./signin.js";
import { empty } from "./widgets.js";

// A view takes its address's parameters and a signal that it has been left, and returns its content.
const views = [
  { name: "overview", title: "Overview", show: overview, rights: ["read"], icon: "M3 12h4l3-8 4 16 3-8h4" },
  { name: "audit", title: "Audit", show: audit, rights: ["read"], icon: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5" },
  { name: "sessions", title: "Sessions", show: sessions, rights: ["read"], icon: "M4 5h16v11H10l-4 4v-4H4zM8 9h8M8 12h5" },
  { name: "reviews", title: "Reviews", show: reviews, rights: ["read", "review"], icon: "M12 3l8 3v6c0 4-3 8-8 9-5-1-8-5-8-9V6zM9 12l2 2 4-4" },
  { name: "playground", title: "Playground", show: playground, rights: ["read"], icon: "M9 3h6M10 3v6l-5 10 1 2h12l1-2-5-10V3M8 15h8" },
  { name: "erase", title: "Erase", show: erase, rights: ["erase"], icon: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5" },
];

const allowed = (view) => view.rights.some(may);
const needs = (view) => `Needs the right ${view.rights.join(" or ")}`;

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("weir.theme") ?? "";

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("weir.theme", root.dataset.theme);
}

function sidebar(shown) {
  const item = (view) =>
    h("a", allowed(view) ? { href: link(view.name), "aria-current": view === shown && "page" } : { "aria-disabled": "true", title: needs(view) },
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: view.icon })), view.title);
  return h("aside.sidebar", brand(), h("nav", { "aria-label": "Views" }, views.map(item)),
    h("footer",
      h("strong", quoted(me.name)),
      me.tenant && h("span.muted", "Tenant ", quoted(me.tenant)),
      h("span.muted", me.rights.join(", ")),
      h("div.actions", h("button.small", { onclick: switchTheme }, "Theme"), h("button.small", { onclick: () => signOut() }, "Sign out"))));
}

function content(view, parameters, signal) {
  if (view) return allowed(view) ? view.show(parameters, signal) : empty("This token may not see this view", `${needs(view)}.`);
  if (views.some(allowed)) return empty("There is no such view", "Choose one from the menu.");
  return empty("This token has no right that the console uses", "Sign in with one that has read, review or erase.");
}

let leaving = new AbortController();

function render(notice) {
  leaving.abort();
  leaving = new AbortController();
  if (!me) {
    document.title = "Sign in · Weir";
    fill(document.body, signInPage(notice, () => render())).querySelector("input").focus();
    return;
  }
  const { view: name, parameters } = current();
  const view = name ? views.find((view) => view.name === name) : views.find(allowed);
  const main = h("main", { tabindex: -1, "data-view": view?.name }, content(view, parameters, leaving.signal));
  document.title = view ? `${view.title} · Weir` : "Weir";
  fill(document.body, h("div.frame", sidebar(view), main));
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
}

addEventListener("hashchange", () => render());
addEventListener("signedout", (event) => render(event.detail));
addEventListener("keydown", (event) => {
  const first = document.querySelector("main :is(input, textarea):enabled");
  if (event.key === "/" && first && !event.target.closest("input, textarea, select")) {
    event.preventDefault();
    first.focus();
  }
});

render(savedToken() && (await signIn(savedToken()).catch((error) => error.message)));
