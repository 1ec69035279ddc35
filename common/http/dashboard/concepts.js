// The gallery, one concept, and the confusions.

import { act, button, call, counted, make, once, picture, table, time, words } from "./shared.js";

const PAGE = 48;
const pictures = new Map();

// Three are fetched at a time, which leaves the browser a connection for a stop.
const lanes = [Promise.resolve(), Promise.resolve(), Promise.resolve()];
function inTurn(work) {
  const result = lanes.shift().then(work);
  lanes.push(result.catch(() => {}));
  return result;
}

// An image that fills itself in, from one field of a call's answer.
function lazy(path, query, field, properties) {
  const image = make("img", properties);
  if (pictures.size > 2000) pictures.clear();
  if (!pictures.has(path)) pictures.set(path, inTurn(() => call("GET", path, query)).then((answer) => answer[field]));
  pictures.get(path).then((jpeg) => (image.src = `data:image/jpeg;base64,${jpeg}`), () => pictures.delete(path));
  return image;
}

const thumbnail = (id) => lazy(`concepts/${id}`, { thumbnail: true }, "thumbnail", { className: "thumb", alt: "" });

const card = (id, name, note) =>
  make("a", { className: "card", href: `#concept/${id}` }, thumbnail(id), make("b", {}, name || id), note && make("small", {}, note));

// The search box stays the same element, so that it keeps what is being typed. Only one page is ever held.
let tokens = [""];
const search = make("input", { type: "search", placeholder: "Search by name", ariaLabel: "Search by name", oninput: act(() => (tokens = [""])) });
const searchRow = make("div", { className: "row" }, search);

export async function gallery() {
  const page = await call("GET", "concepts", { name: search.value, page_size: PAGE, page_token: tokens.at(-1) });
  const note = (known) => `${counted(known.sightings.length + known.retired_sightings, "sighting")}: ${[...new Set(known.sightings.map((each) => each.robot))].join(", ")}`;
  return {
    data: [page, tokens],
    draw: () => [
      searchRow,
      make("div", { className: "grid" }, page.concepts.map((known) => card(known.id, known.name, note(known)))),
      page.concepts.length === 0 && make("p", {}, search.value ? "No concept has that name." : "The team knows no objects yet."),
      make("div", { className: "row" }, tokens.length > 1 && button("Previous", () => tokens.pop()), page.next_page_token && button("Next", () => tokens.push(page.next_page_token))),
    ],
  };
}

export async function concept(id) {
  const known = await call("GET", `concepts/${encodeURIComponent(id)}`, { contact_sheet: true, silhouette: true });
  const path = `concepts/${known.id}`;
  const name = make("input", { value: known.name, ariaLabel: "Name", placeholder: "Name" });
  const forget = async () => {
    if (!confirm("Erase this concept's pictures from every robot? It cannot be undone.")) return;
    await call("DELETE", path);
    location.hash = "concepts";
  };
  const splits = known.sightings.filter((each) => !each.repeats).length > 1;
  const row = (each) => [
    each.robot,
    time(each.time),
    each.place,
    each.repeats ? "repeat" : words(each.verdict?.kind ?? ""),
    each.verdict?.comparisons[0]?.score.toFixed(2),
    splits && !each.repeats && once("Split off", () => call("POST", `${path}/split`, { sightings: each.id })),
  ];
  return {
    data: known,
    draw: () => [
      make("div", { className: "row" }, make("h2", {}, known.name || known.id), picture(known.silhouette, "png", "Its average silhouette", "silhouette")),
      make("form", { onsubmit: act(() => call("PATCH", path, {}, { name: name.value })) }, name, make("button", {}, "Rename"), button("Forget", forget, "danger")),
      table(["Robot", "Time", "Place", "Verdict", "Score", ""], known.sightings.map(row)),
      picture(known.contact_sheet, "jpeg", "Its views, a row for each sighting"),
    ],
  };
}

export async function confusions() {
  const page = await call("GET", "confusions", { page_size: 24 });
  const link = (id, name) => make("a", { href: `#concept/${id}` }, name || id);
  const pair = ({ concept_id, name, other, other_name }) => {
    const settle = (how) => () => call("POST", `concepts/${how}`, {}, { concept_ids: [concept_id, other.concept_id] });
    return make("section", { className: "card" },
      lazy(`confusions/${concept_id}/${other.concept_id}`, {}, "matches", { className: "matches", alt: "Their most alike views, with lines between matching features" }),
      make("p", { className: "grid pair" }, link(concept_id, name), link(other.concept_id, other_name)),
      make("div", { className: "row" }, once("Same", settle("merge")), once("Different", settle("separate"))),
      make("small", {}, `${words(other.kind)}: shape ${other.shape.toFixed(2)}, texture ${other.texture.toFixed(2)}, score ${other.score.toFixed(2)}`));
  };
  return {
    data: page,
    draw: () => [make("p", {}, `${counted(page.total_size, "pair")} may be one object.`), make("div", { className: "grid wide" }, page.confusions.map(pair))],
  };
}
