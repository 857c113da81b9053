// The statements of one company, and the table of all the chosen companies.

import { answerParts } from "./answers.js";
import { byId, element, failure, fill, joined, onSubmit, request, terms, withArrowKeys } from "./common.js";
import { showEvidence } from "./evidence.js";
import { companies, company, idsOf } from "./filings.js";

const formOf = (view) => byId(view).querySelector("form");
const resultOf = (view) => byId(view).querySelector(".result");

const BODIES = {
  statements: ({ quarterly, as_reported }) => ({ files: idsOf(company()), quarterly: quarterly.checked, as_reported: as_reported.checked }),
  peers: ({ measures, period }) => ({ files: companies.flatMap(idsOf), measures: measures.value.trim() || null, period: period.value.trim() || null }),
};
const bodyOf = (view) => BODIES[view](formOf(view).elements);

export function startTables() {
  formOf("statements").onchange = drawStatements;
  onSubmit(formOf("peers"), drawPeers);
  for (const view of Object.keys(BODIES)) {
    byId(view).querySelector(".download").onclick = () => download(view).catch((error) => resultOf(view).prepend(failure(error)));
  }
}

async function download(view) {
  const href = URL.createObjectURL(await request(view, { ...bodyOf(view), format: "xlsx" }));
  element("a", { href, download: view === "peers" ? "peers.xlsx" : `${company().name} statements.xlsx` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const table = (headings, rows) => element("div.scrolls", withArrowKeys(element("table",
  element("thead", element("tr", headings.map((own) => element("th", { scope: "col" }, own)))),
  element("tbody", rows))));

export async function drawStatements() {
  const owner = company();
  await fill(resultOf("statements"), async () => {
    const { statements } = await request("statements", bodyOf("statements"));
    return statements.map((own) => [
      element("h2", own.title),
      table([own.unit, ...own.columns.map(periodHeading)], own.lines.flatMap((line) => lineRows(owner, own, line))),
      ...own.notes.map((text) => element("p.warning", text)),
    ]);
  });
  for (const own of resultOf("statements").querySelectorAll(".scrolls")) own.scrollLeft = own.scrollWidth; // to the latest
}

const periodHeading = (column) => [
  column.period,
  element("small", column.period_end),
  !column.adds_up && element("small.warning", "does not add up"),
];

function lineRows(owner, statement, line) {
  const unit = line.shown_unit && line.shown_unit !== statement.unit && element("span.note", ` (${line.shown_unit})`);
  const cells = line.cells.map(({ text, file, fact, source, reason, restated_from: was }) => {
    const title = joined(source, reason, was !== null && `Restated from ${(was / line.scale).toLocaleString("en-US")}`);
    if (fact === null) return element("td", { title }, element("span", text || (reason && "n/a")));
    return element("td", element(was === null ? "button" : "button.has-note",
      { title, onclick: ({ target }) => showEvidence({ company: owner, file, fact }, target) }, text));
  });
  const label = element("th", { scope: "row", style: { "--indent": line.is_subtotal ? 0 : 1 } }, line.label, unit);
  return [
    ...line.headings.map((text) => element("tr.is-heading", element("th", text), element("td", { colSpan: cells.length }))),
    element(line.is_subtotal ? "tr.is-total" : "tr", label, cells),
  ];
}

export function drawPeers() {
  const owners = companies;
  return fill(resultOf("peers"), async () => {
    const { columns, rows, notes } = await request("peers", bodyOf("peers"));
    const working = element("div", { role: "status" }, element("p.note", "Choose a figure to see how it was worked out."));
    const explain = (owner, column, cell) => {
      const parts = cell.reason ? [element("p", cell.reason)] : answerParts(owner, { ...cell, confidence: null, reading: null });
      working.replaceChildren(element("article.turn", element("h3", `${owner.name}: ${column.name}`), parts));
      working.scrollIntoView({ block: "nearest" });
    };
    const body = rows.map((row, at) => element("tr",
      element("th", { scope: "row" }, row.company, [row.period, joined(row.period_end, row.currency)].map((text) => element("p.note", text))),
      row.cells.map((cell, place) => element("td", element(cell.remarks.length ? "button.has-note" : "button",
        { title: cell.remarks.join(" "), onclick: () => explain(owners[at], columns[place], cell) }, cell.text || "n/a")))));
    return [
      table(["Company", ...columns.map((own) => own.heading)], body),
      notes.map((text) => element("p.warning", text)),
      owners.length < 2 && element("p.note", "Add other companies' filings to compare them."),
      working,
      terms(columns.map((own) => [own.name, own.definition !== own.name && own.definition])),
    ];
  });
}
