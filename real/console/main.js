// The frame round the pages, and which of them the address names.
import { get, messageOf, signOut } from "./api.js";
import { forgetHistories } from "./chart.js";
import { html, svg } from "./elements.js";
import { groupPage } from "./group.js";
import { groupsPage } from "./groups.js";
import { overviewPage } from "./overview.js";
import { brokerSettingsPage } from "./settings.js";
import { brand, closedPage, signInPage } from "./sign_in.js";
import { simulationPage } from "./simulation.js";
import { topicPage } from "./topic.js";
import { topicsPage } from "./topics.js";
import { badge, button } from "./widgets.js";

/** @type {Map<string, { section: string, draw: (visit: Visit) => Content[] }>} */
const pages = new Map([
  ["overview", { section: "Overview", draw: overviewPage }],
  ["topics", { section: "Topics", draw: topicsPage }],
  ["topic", { section: "Topics", draw: topicPage }],
  ["groups", { section: "Groups", draw: groupsPage }],
  ["group", { section: "Groups", draw: groupPage }],
  ["settings", { section: "Settings", draw: brokerSettingsPage }],
  ["simulation", { section: "Simulation", draw: simulationPage }],
]);

const icons = {
  Overview: "M2 10h3.5L8 4l4 12 2.5-6H18",
  Topics: "M3 5h14M3 10h14M3 15h9",
  Groups: "M8 9a3 3 0 1 0 0-6 3 3 0 0 0 0 6M2 17c0-6 12-6 12 0M14 4c2 1 2 4 0 5M16 12q2 1 2 5",
  Settings: "M3 6h14M3 14h14M7 3v6M13 11v6",
  Simulation: "M11 2 4 11h6l-1 7 7-9h-6z",
};

const main = html("main");
const sections = html("nav", { "aria-label": "Sections" });
let leaving = new AbortController();

function leavePage() {
  leaving.abort();
  leaving = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

function drawPage() {
  leavePage();
  const [name, query] = location.hash.replace(/^#\/?/, "").split("?");
  const page = pages.get(name) ?? { section: "Overview", draw: overviewPage };
  const parameters = new URLSearchParams(query);
  main.replaceChildren(...page.draw({ parameters, signal: leaving.signal }));
  for (const link of sections.children) {
    link.ariaCurrent = link.textContent === page.section ? "page" : null;
  }
  document.title = `${main.querySelector("h1")?.textContent} · Reprise`;
  main.querySelector("h1")?.focus();
}

/** @param {string | null} theme Without one, the system's. */
function setTheme(theme) {
  document.documentElement.style.colorScheme = theme ?? "";
}

function switchTheme() {
  const ofSystem = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if (localStorage.getItem("theme")) {
    localStorage.removeItem("theme");
  } else {
    localStorage.setItem("theme", ofSystem === "dark" ? "light" : "dark");
  }
  setTheme(localStorage.getItem("theme"));
}

/** @param {[string, string]} section Its name and its icon. */
function sectionLink([name, outline]) {
  const icon = svg("svg", { viewBox: "0 0 20 20" }, svg("path", { d: outline }));
  return html("a", { href: `#/${name.toLowerCase()}` }, icon, name);
}

/** @param {Session} session */
function sidebar(session) {
  const offered = Object.entries(icons).filter(
    ([name]) => name !== "Simulation" || session.is_simulated,
  );
  sections.replaceChildren(...offered.map(sectionLink));
  const footer = html("footer", {}, button("Switch theme", switchTheme, "quiet"));
  if (session.user !== null) {
    footer.prepend(html("p", { title: session.user }, session.user));
    footer.append(button("Sign out", () => signOut().then(start, start), "quiet"));
  }
  const mark = session.is_simulated ? badge("warn", "Simulated cluster") : "";
  return html("aside", {}, brand(), mark, sections, footer);
}

/** @param {Session} session */
function enter(session) {
  const skip = button("Skip to the content", () => main.querySelector("h1")?.focus(), "skip");
  const toasts = html("div", { id: "toasts", role: "status" });
  document.body.replaceChildren(skip, sidebar(session), main, toasts);
  drawPage();
}

async function start() {
  leavePage();
  forgetHistories();
  main.replaceChildren();
  main.remove();
  document.title = "Reprise";
  try {
    /** @type {Session} */
    const session = await get("session");
    if (session.access === "closed") {
      document.body.replaceChildren(closedPage(session.reason));
    } else if (session.access === "sign-in" && session.user === null) {
      document.body.replaceChildren(signInPage(enter));
      document.querySelector("input")?.focus();
    } else {
      enter(session);
    }
  } catch (error) {
    document.body.replaceChildren(closedPage(messageOf(error)));
  }
}

/** @param {KeyboardEvent} event */
function focusSearchOnSlash(event) {
  if (event.key !== "/" || document.activeElement?.matches("input, textarea, select")) return;
  const box = main.querySelector("input[type=search]");
  if (!(box instanceof HTMLElement)) return;
  event.preventDefault();
  box.focus();
}

addEventListener("keydown", focusSearchOnSlash);
addEventListener("hashchange", () => {
  if (main.isConnected) drawPage();
});
addEventListener("signed-out", () => {
  if (main.isConnected) start();
});
setTheme(localStorage.getItem("theme"));
start();
