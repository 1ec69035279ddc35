// Chooses the page, and keeps it up to date. A page gives its data and how to draw that, and is drawn when the data changes.

import { concept, confusions, gallery } from "./concepts.js";
import { map, order, robots } from "./robots.js";
import { act, make, notify } from "./shared.js";
import { landmarks, places, recognise } from "./teaching.js";

const pages = { concepts: gallery, confusions, robots, map, places, landmarks, recognise };
const main = document.querySelector("main");
const links = Object.keys(pages).map((name) => make("a", { href: `#${name}` }, name[0].toUpperCase() + name.slice(1)));
document.querySelector("nav").append(...links);
document.getElementById("stop-all").onclick = act(() => order("", "stop"));

const token = make("input", { type: "password", placeholder: "Token", ariaLabel: "Token" });
const signIn = make("form", { onsubmit: act(() => (sessionStorage.token = token.value.trim())) }, token, make("button", {}, "Sign in"));

let drawn;
let latest = 0;

async function show(asked) {
  const turn = ++latest;
  const [name, id] = (location.hash.slice(1) || "concepts").split("/");
  for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  const page = await (name === "concept" ? concept(id) : (pages[name] ?? gallery)()).catch((error) => ({
    data: error.message,
    draw: () => [error.status === 401 && signIn, make("p", {}, error.status ? error.message : "The node does not answer.")],
  }));
  const key = JSON.stringify([name, page.data]);
  const typing = !asked && name === "concept" && document.activeElement.matches("input");
  if (turn !== latest || key === drawn || typing) return;
  drawn = key;
  // What stays is left in place, so that it keeps the keyboard.
  const parts = page.draw().filter(Boolean);
  const focused = main.contains(document.activeElement) && document.activeElement.href;
  for (const child of [...main.children]) if (!parts.includes(child)) child.remove();
  main.append(...parts.filter((part) => !part.isConnected));
  if (focused) ([...main.querySelectorAll("a")].find((link) => link.href === focused) ?? main).focus({ preventScroll: true });
}

for (const event of ["hashchange", "redraw"]) addEventListener(event, () => show(true));
for (;;) {
  if (!document.hidden) await show(false).catch((error) => notify(error.message));
  await new Promise((resolve) => setTimeout(resolve, 2000));
}
