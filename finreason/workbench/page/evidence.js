// The panel that shows a figure in its place, and in which the right figure can be picked.

import { byId, element, failure, fill, joined, onSubmit, request, withArrowKeys } from "./common.js";

export const narrow = matchMedia("(max-width: 860px)");

let shown = null; // {company, file: its name, fact, cited: [{file, fact}], page}
let picking = null; // {company, choices: [{text, replaces, place}], pick(figure, replaces), decline()}
let opener = null;

export function startEvidence() {
  const turnTo = (page) => draw({ ...shown, page });
  byId("close-evidence").onclick = closeEvidence;
  byId("previous-page").onclick = () => turnTo(shown.page - 1);
  byId("next-page").onclick = () => turnTo(shown.page + 1);
  byId("page-number").onchange = ({ target }) => target.reportValidity() && turnTo(target.valueAsNumber || 1);
  byId("as-text").onclick = () => { byId("as-text").ariaPressed = !wantsText(); turnTo(null); };
  byId("pick-for").onchange = ({ target }) => {
    const { place } = picking.choices[target.selectedIndex];
    if (place) draw({ ...place, page: null });
  };
  byId("no-answer").onclick = () => endPicking((own) => own.decline());
  onSubmit(byId("finding"), () => fill(byId("found"), findFigures));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && closeEvidence());
  narrow.onchange = coverPage;
}

// `button` is what the user chose. With none, the focus stays where it is.
export async function showEvidence(figure, button = null) {
  if (!byId("evidence").contains(button)) {
    const choice = picking?.choices.findIndex(({ place }) => button && place && keyOf(place) === keyOf(figure));
    if (choice >= 0) byId("pick-for").selectedIndex = choice;
    else setPicking(null);
    opener = button;
  }
  byId("evidence").hidden = false;
  coverPage();
  if (await draw({ ...figure, page: null }) && button) focusFigure();
}

export async function startPicking(figure, how) {
  opener = document.activeElement;
  setPicking(how);
  byId("evidence").hidden = false;
  coverPage();
  if (figure) return (await draw({ ...figure, page: null })) && focusFigure();
  byId("evidence-title").textContent = "Find the figure";
  byId("caption").textContent = "";
  byId("pager").hidden = byId("as-text").hidden = true;
  await fill(byId("sheet"), async () => []);
  byId("words").focus();
}

export function closeEvidence() {
  if (byId("evidence").hidden) return;
  byId("evidence").hidden = true;
  setPicking(null);
  coverPage();
  markOperands(null);
  opener?.focus();
  opener = null;
}

// A figure as a row that opens its evidence.
export function figureButton(place, printed, label, where) {
  const button = element("button.figure", { disabled: place.fact == null, onclick: () => showEvidence(place, button) },
    element("b", printed), element("span", label), element("small", { title: where }, where));
  button.dataset.figure = keyOf(place);
  return button;
}

export function nearbyButton(company, own) {
  const where = joined(own.page && `page ${own.page}`, own.section, Object.keys(company.files).length > 1 && own.file);
  return figureButton({ company, file: own.file, fact: own.fact }, own.printed, joined(own.label, own.column, own.period), where);
}

const keyOf = ({ company, file, fact }) => `${company.files[file]} ${fact}`;
const wantsText = () => byId("as-text").ariaPressed === "true";
const described = (own) => `${own.printed}: ${joined(own.label, own.column, own.period, own.unit)}`;

function coverPage() {
  const isCovered = narrow.matches && !byId("evidence").hidden;
  for (const own of document.querySelectorAll("header, main > section")) own.inert = isCovered;
}

function focusFigure() {
  (byId("sheet").querySelector("[aria-current=true]") ?? byId("evidence-title")).focus({ preventScroll: true });
}

function markOperands(key) {
  for (const own of document.querySelectorAll(".figure")) own.ariaCurrent = own.dataset.figure === key;
}

function setPicking(how) {
  picking = how;
  byId("picking").hidden = !how;
  byId("found").replaceChildren();
  byId("pick-for").replaceChildren(...(how?.choices ?? []).map((own) => element("option", own.text)));
}

async function endPicking(work) {
  try {
    await work(picking);
  } catch (error) {
    return byId("found").replaceChildren(failure(error));
  }
  setPicking(null);
  opener = null;
  if (narrow.matches) closeEvidence();
}

async function findFigures() {
  const { company } = picking;
  const { figures } = await request("figures", { files: Object.values(company.files), words: byId("words").value });
  if (!figures.length) return element("p.note", "No figure has such a name.");
  return element("div.figures", figures.map((own) => nearbyButton(company, own)));
}

async function draw(wanted) {
  const id = wanted.company.files[wanted.file];
  let fact, page;
  const isLatest = await fill(byId("sheet"), async () => {
    fact = await request(`files/${id}/facts/${wanted.fact}`);
    wanted.page ??= wantsText() ? null : fact.page;
    page = wanted.page && await request(`files/${id}/pages/${wanted.page}`);
    const isLost = page && page.page === fact.page && !page.figures.some((own) => own.fact === fact.fact);
    return [(!page || isLost) && asText(fact, wanted), page && withArrowKeys(asPage(page, wanted))];
  });
  if (!isLatest) return false;
  shown = wanted;
  byId("evidence-title").textContent = byId("evidence-title").title = wanted.file;
  byId("caption").textContent = fact ? `${described(fact)} · ${fact.source}` : "";
  byId("as-text").hidden = !fact?.page;
  byId("pager").hidden = !page;
  if (page) {
    Object.assign(byId("page-number"), { value: page.page, max: page.pages });
    byId("previous-page").disabled = page.page === 1;
    byId("next-page").disabled = page.page === page.pages;
  }
  markOperands(keyOf(wanted));
  centreFigure();
  return true;
}

// Not scrollIntoView, which would move the whole page too.
function centreFigure() {
  const sheet = byId("sheet");
  const figure = sheet.querySelector("[aria-current=true]");
  sheet.scrollTo(0, 0);
  if (!figure) return;
  const [outer, inner] = [sheet, figure].map((own) => own.getBoundingClientRect());
  sheet.scrollTo(inner.right + 24 - outer.right, inner.top - outer.top - outer.height / 2);
}

function printedFigure(figure, view, ...children) {
  const isCited = view.cited?.some((own) => own.file === view.file && own.fact === figure.fact);
  const choose = ({ currentTarget }) => {
    if (picking) {
      const { replaces } = picking.choices[byId("pick-for").selectedIndex];
      return endPicking((own) => own.pick({ file: view.file, fact: figure.fact }, replaces));
    }
    for (const own of byId("sheet").querySelectorAll("button")) own.ariaCurrent = own === currentTarget;
    shown = { ...shown, fact: figure.fact };
    byId("caption").textContent = described(figure);
    markOperands(keyOf(shown));
  };
  return element(isCited ? "button.is-cited" : "button",
    { ariaLabel: described(figure), ariaCurrent: figure.fact === view.fact, onclick: choose }, children);
}

function asPage(page, view) {
  const boxes = page.figures.map((figure) => {
    const [left, top, right, bottom] = figure.box.map((share) => share * 100);
    const button = printedFigure(figure, view);
    Object.assign(button.style, { left: `${left}%`, top: `${top}%`, width: `${right - left}%`, height: `${bottom - top}%` });
    return button;
  });
  const [width, height] = page.size;
  const enlarge = ({ target }) => {
    target.parentElement.classList.toggle("is-enlarged");
    centreFigure();
  };
  return element("div.page", element("img", { src: page.image, width, height, alt: `Page ${page.page}`, onclick: enlarge }), boxes);
}

function asText({ table, sentence, derivation }, view) {
  const piece = ({ text, figure }) => (figure ? printedFigure(figure, view, text) : element("span", text));
  if (sentence) return withArrowKeys(element("p.sentence", sentence.map(piece)));
  if (!table) {
    return element("p", derivation ? `It is not printed: it is ${derivation}.` : "It is in the file's tags, and not in a table or a sentence.");
  }
  const rows = table.rows.map(({ label, indent, cells }) => element(cells.some((own) => own.text) ? "tr" : "tr.is-heading",
    element("th", { scope: "row", style: { "--indent": Math.min(indent, 4) } }, label),
    cells.map((own) => element("td", piece(own)))));
  return [
    table.above.map((text) => element("p.note", text)),
    withArrowKeys(element("table", element("thead", headingRows(table.headings)), element("tbody", rows))),
    !table.is_whole && element("p.note", "These are only the rows and columns near the figure."),
  ].flat();
}

// Neighbours with the same headings so far share a cell.
function headingRows(headings) {
  const depth = Math.max(...headings.map((own) => own.length));
  const columns = headings.map((own) => [...Array(depth - own.length).fill(""), ...own]);
  return Array.from({ length: depth }, (_, level) => {
    const cells = [];
    columns.forEach((own, at) => {
      const isShared = at > 1 && level < depth - 1 && own.slice(0, level + 1).every((text, n) => text === columns[at - 1][n]);
      if (isShared) cells.at(-1).colSpan += 1;
      else cells.push(element("th", { scope: "col" }, own[level]));
    });
    return element("tr", cells);
  });
}
