// One function for each chart. Each takes rows of a view.

const EXE = ["exe_acc", "exe_low", "exe_high"];
const ACCURACY = ["accuracy", "accuracy_low", "accuracy_high"];
const NOT_EVALUATED = "No results yet. Run `finreason run`.";
const NO_ERRORS = "No wrong answers to show.";

// One trace for each model, or for each value of `key`.
function series(rows, trace, key = (row) => row.model_id) {
  return groups(rows, key).map(([name, group], index) => {
    const colour = colourOf(group[0], index);
    return { name: label(name), marker: { color: colour }, ...trace(group, colour) };
  });
}

function drawIntervals(id, rows, describe, colour, whenEmpty) {
  const trace = {
    type: "scatter", mode: "markers", name: "",
    x: column(rows, "exe_acc"), y: rows.map((_, index) => index),
    marker: { size: 11, color: rows.map(colour) },
    error_x: interval(rows, EXE, "#8793a3"), ...hover(rows, EXE),
  };
  const figures = rows.map((row, index) => ({
    x: row.exe_high, y: index, text: `<b>${percent(row.exe_acc)}</b>`,
    xanchor: "left", xshift: 6, showarrow: false,
  }));
  plot(id, rows.length ? [trace] : [], whenEmpty, {
    height: 50 + 28 * rows.length, showlegend: false, annotations: figures,
    xaxis: { tickformat: ".0%" },
    yaxis: {
      tickvals: trace.y, ticktext: rows.map((row) => `${label(describe(row))} `),
      range: [rows.length - 0.5, -0.5],
    },
  });
}

function drawLeaderboard(rows) {
  const notes = { gold: " (gold facts)", external: " (outside system)" };
  const describe = (row) => `${row.is_champion ? "★ " : ""}${row.model_id}${notes[row.facts] ?? ""}`;
  drawIntervals("leaderboard", rows, describe, (row) => (row.place ? colourOf(row) : "#aab3c0"), NOT_EVALUATED);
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
  const colour = (row) => COLOURS[studies.indexOf(row.study)];
  drawIntervals("ablations", rows, describe, colour, "No ablations on these questions. Run `finreason ablate`.");
}

function drawSteps(rows) {
  const traces = series(rows.filter((row) => row.steps), (group) => ({
    type: "bar", x: column(group, "steps"), y: column(group, "exe_acc"),
    error_y: interval(group, EXE), ...hover(group, EXE),
  }));
  plot("steps", traces, NOT_EVALUATED, {
    xaxis: { type: "category", categoryorder: "category ascending", title: { text: "steps" } },
    yaxis: PERCENT_AXIS,
  });
}

const countAndShare = (row) => `${row.n} (${percent(row.share)})`;

function drawErrorTypes(rows) {
  const traces = series(rows, (group) => ({
    type: "bar", x: group.map((row) => label(words(row.error_type))), y: column(group, "share"),
    hovertext: group.map(countAndShare), hoverinfo: "text+name",
  }));
  plot("error-types", traces, NO_ERRORS, {
    xaxis: { type: "category", categoryorder: "total descending" }, yaxis: PERCENT_AXIS,
  });
}

function drawErrorCauses(rows) {
  const traces = series(rows, (group) => ({
    type: "bar", orientation: "h", cliponaxis: false, hoverinfo: "skip",
    x: column(group, "share"), y: group.map((row) => `${label(words(row.error_cause))} `),
    text: group.map(countAndShare), textposition: "outside", constraintext: "none",
  }));
  plot("error-causes", traces, NO_ERRORS, {
    height: 350,
    xaxis: { tickformat: ".0%", range: [0, 1.25 * Math.max(...column(rows, "share"))] },
    yaxis: { type: "category", categoryorder: "total ascending", dtick: 1 },
  });
}

function drawCoverage(rows) {
  const traces = series(rows, (group, colour) => ({
    mode: "lines+markers", x: column(group, "coverage"), y: column(group, "exe_acc"),
    error_y: interval(group, EXE, `${colour}66`), ...hover(group, EXE),
  }));
  plot("coverage", traces, "No model here gives a confidence.", {
    xaxis: { tickformat: ".0%", title: { text: "questions answered" } }, yaxis: PERCENT_AXIS,
  });
}

function drawCurves(id, rows, measure, yaxis) {
  const traces = series(rows.filter((row) => row[measure] !== null), (group) => ({
    mode: group.length > 20 ? "lines" : "lines+markers",
    x: column(group, "step"), y: column(group, measure),
  }));
  plot(id, traces, "No training curves for these models.", { xaxis: { title: { text: "step" } }, yaxis });
}

function drawArithmetic(rows) {
  const name = (row) => row.model_id + (row.alignment === "formatter" ? " (formatter aligns)" : "");
  const traces = series(rows, (group, colour) => ({
    mode: "lines+markers", x: column(group, "digits"), y: column(group, "accuracy"),
    error_y: { ...interval(group, ACCURACY, `${colour}44`), width: 0 }, ...hover(group, ACCURACY),
  }), name);
  plot("arithmetic", traces, NOT_EVALUATED, {
    xaxis: { type: "log", tickvals: [1, 3, 10, 30, 100, 300, 1000], title: { text: "digits" } },
    yaxis: { tickformat: ".0%", range: [-0.04, 1.04] },
  });
}

function drawTrends(rows) {
  const traces = series(rows, (group, colour) => ({
    mode: "lines+markers", x: column(group, "finished_at"), y: column(group, "accuracy"),
    error_y: { ...interval(group, ACCURACY, `${colour}44`), width: 0 }, ...hover(group, ACCURACY),
  }), (row) => words(row.test_set));
  plot("trends", traces, "No nightly runs yet. `finreason up` schedules them.", {
    xaxis: { type: "date" }, yaxis: { tickformat: ".0%", range: [-0.04, 1.04] },
  });
}
