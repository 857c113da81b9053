// What all the charts share. Stored text reaches the page only through `element` and `label`.

const COLOURS = ["#2563c9", "#e8890c", "#1b9e77", "#cc4c8a", "#7a5cc7", "#56b4e9", "#8c6d31", "#6b7785"];
const PERCENT_AXIS = { tickformat: ".0%", rangemode: "tozero" };
const PHONE = matchMedia("(max-width: 600px)");

const byId = (id) => document.getElementById(id);
const column = (rows, name) => rows.map((row) => row[name]);
const distinct = (values) => [...new Set(values)];
const percent = (value) => `${(100 * value).toFixed(1)}%`;
const span = (row, [, low, high]) => `${percent(row[low])} to ${percent(row[high])}`;
const words = (name) => (name ?? "unknown").replaceAll("_", " ");
// Plotly reads a little HTML in its labels.
const label = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// A label in lines of at most `width` characters, broken after a space or a hyphen where it can be.
function wrapped(text, width) {
  const lines = String(text).match(new RegExp(`.{1,${width}}$|.{1,${width}}(?<=[ -])|.{1,${width}}`, "gu"));
  return (lines ?? []).map(label).join("<br>");
}

const lineCount = (text) => text.split("<br>").length;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function groups(rows, key) {
  const grouped = new Map();
  for (const row of rows) {
    if (!grouped.has(key(row))) grouped.set(key(row), []);
    grouped.get(key(row)).push(row);
  }
  return [...grouped];
}

// A model keeps its colour in every chart.
function colourOf(row, index) {
  return COLOURS[(row.place ? row.place - 1 : index) % COLOURS.length];
}

// `names` are the columns of an accuracy, its low end and its high end.
function interval(rows, [value, low, high], colour = "#1c2430") {
  return {
    array: rows.map((row) => row[high] - row[value]),
    arrayminus: rows.map((row) => row[value] - row[low]),
    color: colour, thickness: 1.2, width: 3,
  };
}

function hover(rows, names) {
  const describe = (row) => `${percent(row[names[0]])} (${span(row, names)}), n = ${row.n}`;
  return { hovertext: rows.map(describe), hoverinfo: "text+name" };
}

// The points of a line chart as a table, for those who cannot hover.
function listValues(details, traces) {
  const row = (...cells) => element("tr", "", ...cells.map((cell) => element("td", "", String(cell))));
  const rows = traces.flatMap((trace) => trace.meta?.values ?? []);
  details.hidden = !rows.length;
  details.lastElementChild.replaceChildren(element("table", "", ...rows.map((cells) => row(...cells))));
}

// A card with nothing to show is left out.
function plot(id, traces, { xaxis, yaxis, ...layout } = {}) {
  const holder = byId(id);
  Plotly.purge(holder);
  holder.replaceChildren();
  holder.parentElement.hidden = !traces.length;
  listValues(holder.nextElementSibling, traces);
  if (!traces.length) return;
  const axis = { gridcolor: "#edf0f4", zeroline: false, automargin: true, fixedrange: true };
  Plotly.newPlot(holder, traces, {
    height: 330,
    margin: { l: 8, r: 16, t: 12, b: 8 },
    font: { family: "system-ui, sans-serif", size: 12, color: "#1c2430" },
    hoverlabel: { namelength: -1 },
    dragmode: false, // or Plotly takes each touch for itself, and the page cannot be scrolled
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.02, tracegroupgap: 0, yanchor: "bottom", font: { size: 11 } },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...layout,
  }, { displayModeBar: false, responsive: true });
}
