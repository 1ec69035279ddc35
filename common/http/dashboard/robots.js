// The robots, and their map.

import { button, call, counted, make, notify, picture, table, time } from "./shared.js";

export async function order(robot, kind) {
  const { statuses } = await call("POST", "orders", {}, { robot, order: { [kind]: {} } });
  notify(statuses.map((each) => `${each.robot}: ${each.text}`).join("; ") || "No robot with a base has been in contact.");
}

function describe(node) {
  const { body } = node;
  const lines = [
    node.connected ? "In contact" : "Out of contact",
    node.release && node.free_disk_megabytes > 0 && `${counted(node.records_waiting, "record")} waiting`,
    body && (body.hold || body.activity),
    node.place && `In ${node.place}`,
    node.landmarks.length > 0 && `Sees ${node.landmarks.join(", ")}`,
    body?.battery_volts && `${body.battery_volts.toFixed(1)} V`,
    node.camera_fault,
    node.storage_fault,
  ];
  return { name: node.name, connected: node.connected, drives: Boolean(body), lines: lines.filter(Boolean) };
}

// A robot's card and buttons last, so that a stop is never pressed just as its button is replaced.
const cards = new Map();
const grid = make("div", { className: "grid wide" });

function card({ name, drives, lines }) {
  if (!cards.has(name)) {
    const buttons = make("p", { className: "row" }, button("Stop", () => order(name, "stop"), "danger"), button("Resume", () => order(name, "resume")));
    cards.set(name, grid.appendChild(make("section", { className: "card" }, make("b", {}, name), buttons, make("div"), make("img", { className: "frame", alt: `What ${name} sees` }))));
  }
  const [, buttons, text] = cards.get(name).children;
  for (const each of buttons.children) each.disabled = !drives;
  text.replaceChildren(...lines.map((line) => make("div", {}, line)));
}

// Frames cost the robots' Wi-Fi, so only those on the screen are fetched, and two at a time, which leaves the browser
// a connection for a stop.
let fetching = false;
async function fetchFrames(team) {
  if (fetching) return;
  fetching = true;
  const waiting = [...team];
  const work = async () => {
    for (let robot; (robot = waiting.shift()); ) {
      const shown = cards.get(robot.name);
      const { top, bottom } = shown?.getBoundingClientRect() ?? {};
      if (!(bottom > 0 && top < innerHeight)) continue;
      const frame = robot.connected && (await call("GET", `frames/${encodeURIComponent(robot.name)}`).catch(() => null));
      if (frame) shown.lastChild.src = `data:image/jpeg;base64,${frame.picture}`;
      else shown.lastChild.removeAttribute("src");
    }
  };
  await Promise.all([work(), work()]);
  fetching = false;
}

export async function robots() {
  const team = (await call("GET", "status")).nodes.filter((node) => node.role === "ROBOT").map(describe);
  setTimeout(() => fetchFrames(team));
  return { data: team, draw: () => (team.forEach(card), [team.length > 0 ? grid : make("p", {}, "No robot has been in contact.")]) };
}

export async function map() {
  const found = await call("GET", "map", { picture: true });
  const rows = found.landmarks.map((each) => [each.name, each.place, each.robot, time(each.time)]);
  return {
    data: found,
    draw: () => rows.length === 0 ? [make("p", {}, "No robot has seen a landmark yet.")]
      : [picture(found.picture, "png", "The landmarks, and the edges between them"), table(["Landmark", "Place", "Last seen by", "Time"], rows)],
  };
}
