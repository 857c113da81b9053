// Which files are chosen: dropped in, or picked from those that are stored. The address keeps them.

import { byId, element, failure, joined, request } from "./common.js";

const MAX_BYTES = 100e6;
const PROGRESS_EVERY = 300;

const known = new Map();
let chosen = [];
let progress = {};
let refusals = [];
let opening = 0;
let onChange;

// Each is {name, files: {name: id}}.
export let companies = [];
export const company = () => companies[byId("company").selectedIndex] ?? companies[0];
export const idsOf = (own) => Object.values(own.files);

export async function startFilings(changed) {
  onChange = changed;
  byId("add").onclick = () => byId("upload").click();
  byId("upload").onchange = ({ target }) => { upload([...target.files]); target.value = ""; };
  byId("company").onchange = changed;
  byId("browse").onclick = () => {
    byId("stored").hidden = !byId("stored").hidden;
    byId("browse").ariaExpanded = !byId("stored").hidden;
  };
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("is-dragging", name === "dragover");
      if (name === "drop") upload([...event.dataTransfer.files]);
    });
  }
  const { files } = await request("files").catch((error) => { refusals.push(error); return { files: [] }; });
  files.forEach((own) => known.set(own.id, own));
  drawStored();
  const remembered = location.hash.slice(1).split(",").filter((id) => known.has(id));
  await choose(remembered.length ? remembered : files.filter((own) => own.group === "Given").map((own) => own.id));
}

async function upload(files) {
  refusals = [];
  const ids = [];
  for (const file of files) {
    try {
      if (file.size > MAX_BYTES) throw new Error(`It is over the limit of ${MAX_BYTES / 1e6} MB. Split it.`);
      const stored = await request(`files?name=${encodeURIComponent(file.name)}`, file);
      known.set(stored.id, stored);
      ids.push(stored.id);
    } catch (error) {
      refusals.push(new Error(`${file.name}: ${error.message}`));
    }
  }
  await choose([...chosen, ...ids], ids[0]);
  drawStored();
}

// Files that are already read can be asked about while the others are being read.
async function choose(ids, newest) {
  const call = ++opening;
  chosen = [...new Set(ids)];
  drawChosen();
  const timer = setInterval(async () => {
    progress = await request("progress").catch(() => ({}));
    if (call === opening) drawProgress();
  }, PROGRESS_EVERY);
  const opened = chosen.length ? request("open", { files: chosen }) : { files: [], companies: [] };
  try {
    const { files, companies: found } = await opened;
    if (call !== opening) return;
    files.forEach((own) => known.set(own.id, own));
    for (const file of files.filter((own) => own.state === "failed")) {
      refusals.push(new Error(`${file.name}: ${file.messages[0]}`));
      chosen = chosen.filter((id) => id !== file.id);
      known.delete(file.id);
    }
    setCompanies(found, newest);
  } catch (error) {
    refusals.push(error);
  } finally {
    clearInterval(timer);
  }
  drawChosen();
  onChange();
}

function setCompanies(found, newest) {
  const before = company()?.name;
  companies = found;
  const wanted = found.find((own) => idsOf(own).includes(newest)) ?? found.find((own) => own.name === before);
  byId("company").replaceChildren(...found.map((own) => element("option", { selected: own === wanted }, own.name)));
  byId("company").hidden = found.length < 2;
  byId("only-company").textContent = found.length === 1 ? found[0].name : "";
}

function toggle(ids, isChosen) {
  refusals = [];
  choose(isChosen ? [...chosen, ...ids] : chosen.filter((id) => !ids.includes(id)), isChosen && ids[0]);
}

function drawChosen() {
  const files = chosen.map((id) => known.get(id));
  history.replaceState(null, "", `#${chosen.join(",")}`);
  byId("filings").classList.toggle("is-empty", !files.length);
  byId("chosen").replaceChildren(...files.map((file) => element("li",
    file.name,
    element("span.note", { id: `about-${file.id}` }, joined(file.form, file.period_end)),
    element("button.link", {
      ariaLabel: `Remove ${file.name}`,
      onclick: () => { toggle([file.id], false); byId("add").focus(); },
    }, "✕"))));
  byId("file-messages").replaceChildren(
    ...refusals.map(failure),
    ...files.flatMap((file) => file.messages.slice(0, 2).map((text) => element("p.warning", `${file.name}: ${text}`))));
  for (const box of byId("stored").querySelectorAll("input")) {
    box.checked = box.value.split(",").every((id) => chosen.includes(id));
  }
  drawProgress();
}

function drawProgress() {
  for (const id of chosen.filter((own) => known.get(own).state !== "read")) {
    const { activity = "Waiting", done = 0, total = 0 } = progress[id] ?? {};
    if (progress[id]) known.get(id).state = "reading";
    const isDone = !progress[id] && known.get(id).state === "reading";
    const bar = element("progress", { ariaLabel: activity, ...(total ? { max: total, value: done } : {}) });
    byId(`about-${id}`).replaceChildren(...(isDone ? ["Read"] : [`${activity} `, bar]));
  }
}

function drawStored() {
  const box = (ids, text) => element("label", element("input", {
    type: "checkbox",
    value: ids.join(","),
    checked: ids.every((id) => chosen.includes(id)),
    onchange: ({ target }) => toggle(ids, target.checked),
  }), ` ${text}`);
  const groups = Map.groupBy(known.values(), (own) => own.group);
  byId("browse").hidden = !known.size;
  byId("stored").replaceChildren(...[...groups].map(([group, files]) => element("fieldset",
    element("legend", box(files.map((own) => own.id), group)),
    files.map((own) => box([own.id], own.name)))));
}
