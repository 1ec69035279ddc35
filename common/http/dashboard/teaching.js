// Places and landmarks, and asking about a photograph.

import { act, button, call, counted, make, notify, table, time } from "./shared.js";

async function allLessons(kind, page_token = "") {
  const page = await call("GET", "lessons", { kind, page_size: 1000, page_token });
  return [...page.lessons, ...(page.next_page_token ? await allLessons(kind, page.next_page_token) : [])];
}

// The page of one kind's lessons. `send` teaches one file.
function lessons(kind, noun, send) {
  const name = make("input", { required: true, placeholder: `${noun} name`, ariaLabel: `${noun} name` });
  const files = make("input", { type: "file", required: true, multiple: true, accept: "image/*", ariaLabel: "Pictures" });
  const teach = async () => {
    const lesson = Date.now().toString(36);
    const taught = name.value.trim();
    form.inert = true;
    const notes = [];
    for (const [part, file] of [...files.files].entries()) {
      notify(`Sending ${file.name}`);
      notes.push(await send(taught, file, lesson, part).catch((error) => `${file.name}: ${error.message}`));
    }
    form.inert = false;
    notify([...new Set(notes)].filter(Boolean).join("; ") || `Taught ${taught} from ${counted(notes.length, "picture")}.`);
  };
  const form = make("form", { onsubmit: act(teach) }, name, files, make("button", {}, "Teach"));
  const erase = (lesson) => () => confirm(`Erase this lesson of ${lesson.name}?`) && call("DELETE", "lessons", { kind, name: lesson.id });
  const state = (model) => (model.in_use ? "in use" : model.withheld ? `withheld: ${model.withheld}` : "kept");
  return async () => {
    const [taught, { models }] = await Promise.all([allLessons(kind), call("GET", "models")]);
    return {
      data: [taught, models],
      draw: () => [
        form,
        table(["Model", "Time", "Accuracy", "State"], models.filter((model) => model.kind === kind)
          .map((model) => [model.version, time(model.time), model.accuracy && `${model.accuracy}%`, state(model)])),
        table([noun, "Samples", "Teacher", "Time", ""], taught
          .map((lesson) => [lesson.name, lesson.samples, lesson.teacher, time(lesson.time), button("Erase", erase(lesson))])),
      ],
    };
  };
}

export const places = lessons("PLACES", "Place", (place, file, lesson, part) => call("POST", "places", { place, lesson, part }, file).then(() => ""));

export const landmarks = lessons("LANDMARKS", "Landmark", async (name, file) => {
  const { twins } = await call("POST", "landmarks", { name }, file);
  return twins.length > 0 && `${name} is a near twin of ${twins.join(" and ")}`;
});

const answer = make("div");

async function ask(file) {
  const objects = await call("POST", "recognize", {}, file);
  // A team may have no landmarks, or no places.
  const [found, place] = await Promise.all(["landmarks/find", "places/classify"].map((path) => call("POST", path, {}, file).catch(() => ({}))));
  const detections = [...objects.detections, ...(found.detections ?? [])];
  const rows = detections.map((each) => [each.corners.length > 0 ? "landmark" : "object", each.name ?? each.concept ?? "unknown", each.score.toFixed(2)]);
  if (place.place) rows.push(["place", place.place, place.score.toFixed(2)]);
  answer.replaceChildren(table(["Kind", "Name", "Score"], rows) || "Nothing was found.");

  const image = await createImageBitmap(file);
  const pen = answer.appendChild(make("canvas", { width: image.width, height: image.height })).getContext("2d");
  pen.drawImage(image, 0, 0);
  Object.assign(pen, { lineWidth: Math.max(2, image.width / 250), strokeStyle: "#2fd36f" });
  for (const { outline } of detections) pen.stroke(new Path2D(`M${outline.join(" ")}Z`));
}

const chooser = make("input", { type: "file", accept: "image/*", onchange: act(() => ask(chooser.files[0])) });
const target = make("label", {
  className: "card drop",
  ondragover: (event) => event.preventDefault(),
  ondrop: (event) => act(() => ask(event.dataTransfer.files[0]))(event),
}, make("b", {}, "Drop a photograph here"), chooser);

export const recognise = async () => ({ data: null, draw: () => [target, answer] });
