// Calls to the API, and the pieces that pages are made of. Text only ever becomes text nodes.

export async function call(verb, path, query = {}, body = undefined) {
  const headers = sessionStorage.token ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
  const file = body instanceof Blob;
  if (body) headers["Content-Type"] = file ? "application/octet-stream" : "application/json";
  const response = await fetch(`v1/${path}?${new URLSearchParams(query)}`, {
    method: verb,
    headers,
    body: file ? body : JSON.stringify(body),
  });
  const json = await response.json();
  if (!response.ok) throw Object.assign(new Error(json.error.message), { status: response.status });
  return json;
}

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

let noticeTimer;
export function notify(text) {
  const notice = document.getElementById("notice");
  notice.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), 10000);
}

// An event handler that does some work, tells of any failure, and has the page drawn again.
export const act = (work) => async (event) => {
  event.preventDefault();
  try {
    await work();
  } catch (error) {
    notify(error.message);
  }
  dispatchEvent(new Event("redraw"));
};

export const button = (text, work, className = "") => make("button", { type: "button", className, onclick: act(work) }, text);

// For a button whose place the next one takes, under the second click of a double one.
export function once(text, work) {
  const pressed = act(work);
  return make("button", { type: "button", onclick: (event) => event.detail < 2 && pressed(event) }, text);
}

export const picture = (base64, type, alt, className = "") => base64 && make("img", { src: `data:image/${type};base64,${base64}`, alt, className });

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const time = (text) => text && new Date(text).toLocaleString();

export const words = (name) => name.toLowerCase().replaceAll("_", " ");

export function table(headings, rows) {
  const line = (tag, cells) => make("tr", {}, cells.map((cell) => make(tag, {}, cell)));
  const whole = make("table", {}, line("th", headings), rows.map((row) => line("td", row)));
  return rows.length > 0 && make("div", { className: "scroll" }, whole);
}
