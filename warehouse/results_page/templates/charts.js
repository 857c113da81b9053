// One function for each chart. Each takes rows of a view.

const EXE = ["exe_acc", "exe_low", "exe_high"];
const ACCURACY = ["accuracy", "accuracy_low", "accuracy_high"];
const LEGEND_WIDTH = 36;

// A figure and its interval, which on a phone goes under it.
const withInterval = (figure, row, names) => `${figure}${PHONE.matches ? "<br>" : ""} (${span(row, names)})`;

// One trace for each model, or for each value of `key`.
function series(rows, trace, key = (row) => row.model_id) {
  return groups(rows, key).map(([name, group], index) => {
    const colour = colourOf(group[0], index);
    return { name: wrapped(name, LEGEND_WIDTH), marker: { color: colour }, ...trace(group, colour, name) };
  });
}

function drawIntervals(id, rows, describe, colour) {
  const trace = {
    type: "scatter", mode: "markers", name: "", cliponaxis: false,
    x: column(rows, "exe_acc"), y: rows.map((_, index) => index),
    marker: { size: 11, color: rows.map(colour) },
    error_x: interval(rows, EXE, "#8793a3"), ...hover(rows, EXE),
  };
  const figures = rows.map((row, index) => ({
    x: row.exe_high, y: index, text: withInterval(` <b>${percent(row.exe_acc)}</b>`, row, EXE),
    align: "left", xanchor: "left", xshift: 6, showarrow: false,
  }));
  const names = rows.map((row) => wrapped(`${describe(row)} `, PHONE.matches ? 16 : 60));
  plot(id, rows.length ? [trace] : [], {
    height: 50 + (12 + 16 * Math.max(...[...names, ...column(figures, "text")].map(lineCount))) * rows.length,
    showlegend: false, annotations: figures, margin: { l: 8, r: PHONE.matches ? 128 : 200, t: 12, b: 8 },
    xaxis: {
      tickformat: ".0%", tickangle: 0, nticks: PHONE.matches ? 3 : 0,
      range: [Math.min(...column(rows, "exe_low")) - 0.01, Math.max(...column(rows, "exe_high")) + 0.001],
    },
    yaxis: { tickvals: trace.y, ticktext: names, range: [rows.length - 0.5, -0.5] },
  });
}

function drawLeaderboard(rows) {
  const notes = { gold: " (gold facts)", external: " (outside system)" };
  const seen = (row) => (row.trained_on ? ` (trained on ${row.trained_on} of these)` : "");
  const describe = (row) => `${row.is_champion ? "★ " : ""}${row.model_id}${notes[row.facts] ?? ""}${row.is_part ? " (part)" : ""}${seen(row)}`;
  drawIntervals("leaderboard", rows, describe, (row) => (row.place ? colourOf(row) : "#aab3c0"));
}

function drawAblations(rows) {
  const studies = ["variant", "recall", "heads", "selector", "additions"];
  rows.sort((a, b) => studies.indexOf(a.study) - studies.indexOf(b.study));
  const describe = (row) => {
    const subject = row.study === "variant" ? "" : `${row.study} ${row.setting}: `;
    const hasRival = rows.some((other) => other.profile === row.profile && other.recipe_hash !== row.recipe_hash);
    const recipe = hasRival ? `${row.profile} recipe ${row.recipe_hash}` : row.profile;
    return `${subject}${row.system} (${recipe}, ${row.seeds} seed${row.seeds > 1 ? "s" : ""})`;
  };
  drawIntervals("ablations", rows, describe, (row) => COLOURS[studies.indexOf(row.study)]);
}

// A bar for each model in each category. Its figure stands past its interval, if `names` has one.
function drawBars(id, rows, category, names, figure) {
  const name = (row) => wrapped(`${category(row)} `, PHONE.matches ? 14 : 24);
  const [end, hasInterval] = [names.at(-1), names.length > 1];
  const text = (row) => (hasInterval ? withInterval(` ${figure(row)}`, row, names) : ` ${figure(row)}`);
  const placed = (group) => ({ orientation: "h", offsetgroup: group[0].model_id, legendgroup: group[0].model_id, y: group.map(name) });
  const bars = series(rows, (group) => ({
    type: "bar", ...placed(group), x: column(group, names[0]),
    ...(hasInterval ? { error_x: interval(group, names), ...hover(group, names) } : { hoverinfo: "skip" }),
  }));
  const figures = series(rows, (group) => ({
    type: "scatter", mode: "text", ...placed(group), x: column(group, end), text: group.map(text),
    textposition: "middle right", textfont: { size: 11 }, cliponaxis: false, showlegend: false, hoverinfo: "skip",
  }));
  const categories = distinct(rows.map(name));
  const thickness = hasInterval && PHONE.matches ? 38 : 17;
  const band = Math.max(10 + thickness * bars.length, 6 + 16 * Math.max(...categories.map(lineCount)));
  plot(id, [...bars, ...figures], {
    height: 60 + 20 * bars.length + band * categories.length, scattermode: "group", bargap: 0.2, scattergap: 0.2,
    margin: { l: 8, r: hasInterval ? (PHONE.matches ? 116 : 215) : 96, t: 12, b: 8 },
    xaxis: { tickformat: ".0%", tickangle: 0, nticks: PHONE.matches ? 3 : 6, range: [0, Math.max(0.01, ...column(rows, end))] },
    yaxis: { type: "category", categoryarray: categories, range: [categories.length - 0.5, -0.5], dtick: 1 },
  });
}

function drawAccuracyBy(id, rows, category) {
  drawBars(id, rows, category, EXE, (row) => `${percent(row.exe_acc)} of ${row.n}`);
}

function drawErrors(id, rows, kind) {
  const ordered = [...rows].sort((a, b) => a.place - b.place || b.n - a.n);
  drawBars(id, ordered, (row) => words(row[kind]), ["share"], (row) => `${row.n} (${percent(row.share)})`);
}

function drawCalibration(rows) {
  const band = (row) => `${row.min_confidence.toFixed(1)} to ${(row.min_confidence + 0.1).toFixed(1)}`;
  drawBars("calibration", rows, band, ["precision"], (row) => `${percent(row.precision)} of ${row.n}`);
}

// A line of accuracies, with `where` saying each point's place in the table of values.
function accuracyLine(x, names, where) {
  return (group, colour, name) => {
    const hovering = hover(group, names);
    return {
      mode: "lines+markers", x: column(group, x), y: column(group, names[0]), ...hovering,
      error_y: { ...interval(group, names, `${colour}55`), width: 0 },
      meta: { values: group.map((row, index) => [name, where(row[x]), hovering.hovertext[index]]) },
    };
  };
}

function drawCoverage(rows) {
  plot("coverage", series(rows, accuracyLine("coverage", EXE, (share) => `${percent(share)} answered`)), {
    xaxis: { tickformat: ".0%", title: { text: "questions answered" } }, yaxis: PERCENT_AXIS,
  });
}

function drawCurves(id, rows, measure, figure, yaxis) {
  const traces = series(rows.filter((row) => row[measure] !== null), (group, _, name) => ({
    mode: group.length > 20 ? "lines" : "lines+markers",
    name: wrapped(`${name}: ${figure(group.at(-1)[measure])}`, LEGEND_WIDTH),
    x: column(group, "step"), y: column(group, measure),
    meta: { values: group.map((row) => [name, `step ${row.step}`, figure(row[measure])]) },
  }));
  plot(id, traces, { xaxis: { title: { text: "step" } }, yaxis });
}

function drawArithmetic(rows) {
  const name = (row) => row.model_id + (row.alignment === "formatter" ? " (formatter aligns)" : "");
  plot("arithmetic", series(rows, accuracyLine("digits", ACCURACY, (digits) => `${digits} digits`), name), {
    xaxis: { type: "log", tickvals: [1, 3, 10, 30, 100, 300, 1000], title: { text: "digits" } },
    yaxis: { tickformat: ".0%", range: [-0.04, 1.04] },
  });
}

function drawTrends(rows) {
  const line = accuracyLine("finished_at", ACCURACY, (time) => time.slice(0, 10));
  const latest = (row) => `${percent(row.accuracy)} (${span(row, ACCURACY)})`;
  const traces = series(rows, (group, colour, name) => ({
    ...line(group, colour, name), name: `${wrapped(name, LEGEND_WIDTH)}<br>${latest(group.at(-1))}`,
  }), (row) => words(row.test_set));
  plot("trends", traces, { xaxis: { type: "date" }, yaxis: { tickformat: ".0%", range: [-0.04, 1.04] } });
}
