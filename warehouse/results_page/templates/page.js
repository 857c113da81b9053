// The page's controls: the choice of questions, the headline figures and the browser of mistakes.

const MISTAKES_PER_PAGE = 10;
// Each control, and the name under which the address keeps its value.
const FILTERS = { split: "split", model: "model", "mistake-model": "model", "mistake-kind": "kind", search: "search" };
const splitOf = (row) => `${row.dataset} · ${row.split}`;
const inSplit = (rows) => rows.filter((row) => splitOf(row) === byId("split").value);
const chosenResult = () => inSplit(content.leaderboard).find((row) => row.place && row.model_id === byId("model").value);
const ofChosen = (rows, id = chosenResult()?.evaluation_id) => rows.filter((row) => row.evaluation_id === id);

// Only what the reader chose is kept, so a model that one split lacks is back on the next.
const kept = new URLSearchParams(location.search);

function keepFilters() {
  history.replaceState(null, "", `?${kept}${location.hash}`);
}

function fillSelect(id, options) {
  const option = ([text, value]) => new Option(text, value, false, value === kept.get(FILTERS[id]));
  byId(id).replaceChildren(...options.map(option));
}

function provenance(board) {
  if (board[0]?.dataset === "sample") return "Synthetic questions from finreason's generator, not FinQA.";
  if (board[0]?.dataset === "sample_filings") return "Synthetic questions on invented reports.";
  const unofficial = board.some((row) => row.dataset === "finqa" && row.official === false);
  return unofficial ? "Measured on a copy of FinQA that differs from the official files." : "";
}

// Where the model stands on the leaderboard below, which it need not lead.
function standing(result) {
  const board = inSplit(content.leaderboard);
  const above = board.filter((row) => row.exe_acc > result.exe_acc).length;
  return board.length > 1 ? `, number ${above + 1} of ${board.length} below` : "";
}

function drawTiles(result) {
  const tile = (title, value, note) =>
    element("div", "card", element("p", "note", title), element("strong", "", value), element("p", "note", note));
  const share = (title, value, note) => (typeof value === "number" ? [tile(title, percent(value), note)] : []);
  const estimate = (title, row, names) =>
    share(title, row[names[0]], `${span(row, names)}, n\u00a0=\u00a0${row.n.toLocaleString("en")}`);
  byId("tiles").replaceChildren();
  if (!result) return;
  const [asking] = ofChosen(content.asking);
  byId("tiles").append(
    tile(result.is_champion ? "Champion" : "Chosen model", result.system, result.model_id + standing(result)),
    ...estimate(asking ? "Right" : "Execution accuracy", result, EXE),
    ...estimate("Program accuracy", result, ["prog_acc", "prog_low", "prog_high"]),
    ...share("Right, of answers given", asking?.precision, `${asking?.answered} answered, ${asking?.declined} declined`),
    ...share("Unanswerable declined", asking?.unanswerable_declined, `n = ${result.n - asking?.answerable}`),
    ...ofChosen(content.recall)
      .filter((row) => row.k === 3)
      .flatMap((row) => estimate("Retrieval recall@3", row, ["fact_recall", "recall_low", "recall_high"])),
  );
}

function mistakeCard(row) {
  const worked = (program, answer) => (program ? `${program}  =  ` : "") + (answer ?? "no answer");
  const line = (name, className, text) => [element("dt", "", name), element("dd", className, text)];
  const confidence = row.confidence === null ? [] : [`confidence ${percent(row.confidence)}`];
  const notes = [words(row.error_type), words(row.error_cause), ...confidence, row.example_id];
  return element("article", "mistake",
    element("h3", "", row.question),
    element("p", "note", notes.join(" · ")),
    element("dl", "",
      ...line("Gold", "gold", worked(row.gold_program, row.gold_answer)),
      ...line("Predicted", "predicted", worked(row.predicted_program, row.predicted_answer)),
      ...(row.decline_reason ? line("Reason", "", row.decline_reason) : line("Evidence", "", row.evidence || "none recorded"))));
}

function listMistakes(limit = MISTAKES_PER_PAGE) {
  const terms = byId("search").value.toLowerCase().split(/\s+/);
  const kind = byId("mistake-kind").value;
  const all = ofChosen(content.mistakes);
  const found = all.filter((row) => {
    const { evaluation_id, confidence, ...texts } = row;
    const text = Object.values(texts).join("\n").toLowerCase();
    return (!kind || kind === row.error_type || kind === row.error_cause) && terms.every((term) => text.includes(term));
  });
  byId("mistakes").replaceChildren(...found.slice(0, limit).map(mistakeCard));
  byId("mistake-count").textContent = `${found.length} of ${all.length} match.`;
  byId("more").hidden = found.length <= limit;
  byId("more").onclick = () => listMistakes(limit + 5 * MISTAKES_PER_PAGE);
}

function drawModel() {
  const featured = inSplit(content.leaderboard).filter((row) => row.place).sort((a, b) => a.place - b.place);
  const options = featured.map((row) => [`${row.is_champion ? "★ " : ""}${row.model_id}`, row.model_id]);
  for (const id of ["model", "mistake-model"]) fillSelect(id, options);
  byId("model").parentElement.hidden = featured.length < 2;
  byId("mistake-card").hidden = byId("to-mistakes").hidden = featured.every((row) => row.exe_acc === 1);
  drawTiles(chosenResult());
  drawErrors("error-causes", ofChosen(content.errorCauses), "error_cause");
  drawCalibration(ofChosen(content.calibration));
  listMistakes();
}

// On whole reports it is ask that is scored, whoever is champion at FinQA's questions.
function nameAbsentChampion(board) {
  const isAbsent = board.length && !board.some((row) => row.is_champion && row.place) && !inSplit(content.asking).length;
  byId("no-champion").hidden = !isAbsent;
  if (isAbsent) byId("no-champion").lastElementChild.textContent = `finreason evaluate --dataset ${board[0].dataset} --split ${board[0].split}`;
}

function drawSplit() {
  const board = inSplit(content.leaderboard);
  const featured = board.filter((row) => row.place).sort((a, b) => a.place - b.place);
  const curves = featured.flatMap(({ model_id, place }) =>
    content.curves.filter((row) => row.model_id === model_id).map((row) => ({ ...row, place })));
  byId("provenance").textContent = provenance(board);
  nameAbsentChampion(board);
  drawLeaderboard(board);
  const steps = inSplit(content.steps).filter((row) => row.steps);
  drawAccuracyBy("steps", steps, (row) => `${row.steps} step${row.steps === "1" ? "" : "s"}`);
  drawAccuracyBy("kinds", inSplit(content.kinds), (row) => words(row.question_kind));
  drawAccuracyBy("formats", inSplit(content.formats), (row) => words(row.report_format));
  drawErrors("error-types", inSplit(content.errorTypes), "error_type");
  drawCoverage(inSplit(content.coverage));
  drawAblations(inSplit(content.ablations));
  drawCurves("loss", curves, "loss", (loss) => loss.toPrecision(3), { rangemode: "tozero" });
  drawCurves("dev-score", curves, "dev_score", percent, PERCENT_AXIS);
  drawModel();
}

function drawAll() {
  drawSplit();
  drawArithmetic(content.arithmetic);
  drawTrends(content.trends);
}

// Real data comes before synthetic, then a split with the champion, then test before dev.
const rank = (row) =>
  (row.dataset === "sample_filings") * 32 + (row.dataset === "sample") * 16 + (row.dataset !== "finqa") * 8 + !(row.is_champion && row.place) * 4 + ["test", "dev", "train"].indexOf(row.split);
const splits = distinct([...content.leaderboard].sort((a, b) => rank(a) - rank(b)).map(splitOf));
const kinds = ["error_type", "error_cause"].flatMap((name) => distinct(column(content.mistakes, name)).filter(Boolean).sort());
fillSelect("split", splits.map((split) => [split, split]));
fillSelect("mistake-kind", [["every kind of error", ""], ...kinds.map((kind) => [words(kind), kind])]);
byId("split").parentElement.hidden = !splits.length;
byId("nothing").hidden = splits.length > 0;
byId("search").value = kept.get("search") ?? "";
for (const [id, name] of Object.entries(FILTERS)) {
  byId(id).oninput = () => {
    byId(id).value ? kept.set(name, byId(id).value) : kept.delete(name);
    keepFilters();
    ({ split: drawSplit, model: drawModel }[name] ?? listMistakes)();
  };
}
onpopstate = keepFilters; // Back from the mistakes returns to an address that was written before them
PHONE.onchange = drawAll;
drawAll();
