// Requests, elements and figures. Every text becomes a text node: nothing is parsed as HTML.

export const byId = (id) => document.getElementById(id);

export async function request(path, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`api/${path}`, body ? { method: "POST", body: sent } : {}).catch(() => {
    throw new Error("finreason cannot be reached. Is `finreason serve` still running?");
  });
  const isJson = response.headers.get("content-type") === "application/json";
  if (!response.ok) {
    throw new Error(isJson ? (await response.json()).error : "finreason failed. Its terminal says why.");
  }
  return isJson ? response.json() : response.blob();
}

// `element("p.note", {title: "..."}, "text", child)`. Children that are false or null are left out.
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  if (tag === "button") made.type = "button";
  if (children[0]?.constructor === Object) {
    const { style = {}, ...properties } = children.shift();
    Object.assign(made, properties);
    for (const [property, value] of Object.entries(style)) made.style.setProperty(property, value);
  }
  made.append(...children.flat(2).filter(Boolean));
  return made;
}

export const failure = (error) => element("p.error", { role: "alert" }, error.message);

export const terms = (pairs) => element("dl", pairs.filter(([, text]) => text).map(
  ([name, text, look = ""]) => [element("dt", name), element(`dd.${look}`, text)]));

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => { event.preventDefault(); work(); });
  return form;
}

// Fills a place with what `work` makes, unless a later call has been made for that place.
const latest = new WeakMap();
export async function fill(place, work) {
  const call = {};
  latest.set(place, call);
  place.ariaBusy = "true";
  const made = await work().catch(failure);
  if (latest.get(place) !== call) return false;
  place.replaceChildren(...[made].flat(2).filter(Boolean));
  place.ariaBusy = "false";
  return true;
}

export const joined = (...parts) => [...new Set(parts.filter(Boolean))].join(" · ");

export function digits(number) {
  const rounding = Math.abs(number) < 1 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 2 };
  return number.toLocaleString("en-US", rounding);
}

// `-$12.6 million`, `12.5%` or `yes`.
export function amount(value, unit) {
  if (typeof value === "string") return value;
  if (unit === "%") return `${digits(value * 100)}%`;
  const [currency, scale = ""] = /^[a-z]*$/.test(unit ?? "") ? ["", unit ?? ""] : unit.split(" ");
  const gap = /^[A-Z]+$/.test(currency) ? " " : "";
  return `${value < 0 ? "-" : ""}${currency}${gap}${digits(Math.abs(value))} ${scale}`.trim();
}

// One stop for the Tab key among many figures; the arrow keys go to the nearest in their direction.
export function withArrowKeys(container) {
  const buttons = [...container.querySelectorAll("button")];
  const first = container.querySelector("[aria-current=true]") ?? buttons[0];
  const stopAt = (stop) => buttons.forEach((own) => { own.tabIndex = own === stop ? 0 : -1; });
  stopAt(first);
  container.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way || !buttons.includes(event.target)) return;
    event.preventDefault();
    const from = event.target.getBoundingClientRect();
    const distances = buttons.map((own) => {
      const to = own.getBoundingClientRect();
      const [across, down] = [to.right - from.right, to.top - from.top];
      const ahead = across * way[0] + down * way[1];
      return ahead > 3 ? ahead + (way[0] ? 50 * Math.abs(down) : Math.abs(across)) : Infinity;
    });
    const least = Math.min(...distances);
    if (least === Infinity) return;
    stopAt(buttons[distances.indexOf(least)]);
    buttons[distances.indexOf(least)].focus();
  });
  return container;
}
