// The page's controls: the choice of questions, the headline figures and the browser of mistakes.

const MISTAKES_PER_PAGE = 10;
const FILTERS = ["split", "mistake-model", "mistake-kind", "search"];
const splitOf = (row) => `${row.dataset} · ${row.split}`;
const inSplit = (rows) => rows.filter((row) => splitOf(row) === byId("split").value);

// The filters are kept in the address, so that a reload or a link gives the same view.
const kept = new URLSearchParams(location.search);

function keepFilters() {
  for (const id of FILTERS) byId(id).value ? kept.set(id, byId(id).value) : kept.delete(id);
  history.replaceState(null, "", `?${kept}${location.hash}`);
}

function fillSelect(id, options) {
  byId(id).replaceChildren(...options.map(([text, value]) => new Option(text, value, false, value === kept.get(id))));
}

function provenance(board) {
  if (board[0]?.dataset === "sample") return "Synthetic questions from finreason's generator, not FinQA.";
  const unofficial = board.some((row) => row.dataset === "finqa" && row.official === false);
  return unofficial ? "Measured on a copy of FinQA that differs from the official files." : "";
}

function drawTiles(best) {
  const tile = (title, value, note) =>
    element("div", "card", element("p", "note", title), element("strong", "", value), element("p", "note", note));
  const range = (low, high, n) => `${percent(low)} to ${percent(high)}, n = ${n.toLocaleString("en")}`;
  byId("tiles").replaceChildren();
  if (!best) return;
  const asking = content.asking.find((row) => row.evaluation_id === best.evaluation_id);
  const share = (title, value, note) => (typeof value === "number" ? [tile(title, percent(value), note)] : []);
  byId("tiles").append(
    tile(best.is_champion ? "Champion" : "Leading model", best.system, best.model_id),
    tile(asking ? "Right" : "Execution accuracy", percent(best.exe_acc), range(best.exe_low, best.exe_high, best.n)),
    ...share("Program accuracy", best.prog_acc, range(best.prog_low, best.prog_high, best.n)),
    ...share("Right, of answers given", asking?.precision, `${asking?.answered} answered, ${asking?.declined} declined`),
    ...share("Unanswerable declined", asking?.unanswerable_declined, `n = ${best.n - asking?.answerable}`),
    ...content.recall
      .filter((row) => row.evaluation_id === best.evaluation_id && row.k === 3)
      .map((row) => tile("Retrieval recall@3", percent(row.fact_recall), range(row.recall_low, row.recall_high, row.n))),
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
  const chosen = inSplit(content.leaderboard).find((row) => row.place && row.model_id === byId("mistake-model").value);
  const all = content.mistakes.filter((row) => row.evaluation_id === chosen?.evaluation_id);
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

function drawSplit() {
  const board = inSplit(content.leaderboard);
  const featured = board.filter((row) => row.place).sort((a, b) => a.place - b.place);
  const curves = featured.flatMap(({ model_id, place }) =>
    content.curves.filter((row) => row.model_id === model_id).map((row) => ({ ...row, place })));
  byId("provenance").textContent = provenance(board);
  drawTiles(featured[0]);
  drawLeaderboard(board);
  const leading = (rows) => inSplit(rows).filter((row) => row.place === 1);
  const steps = inSplit(content.steps).filter((row) => row.steps);
  drawAccuracyBy("steps", steps, (row) => `${row.steps} step${row.steps === "1" ? "" : "s"}`);
  drawAccuracyBy("kinds", inSplit(content.kinds), (row) => words(row.question_kind));
  drawAccuracyBy("formats", inSplit(content.formats), (row) => words(row.report_format));
  drawErrors("error-types", inSplit(content.errorTypes), "error_type");
  drawErrors("error-causes", leading(content.errorCauses), "error_cause");
  drawCoverage(inSplit(content.coverage));
  drawCalibration(leading(content.calibration));
  drawAblations(inSplit(content.ablations));
  drawCurves("loss", curves, "loss", (loss) => loss.toPrecision(3), { rangemode: "tozero" });
  drawCurves("dev-score", curves, "dev_score", percent, PERCENT_AXIS);
  const erring = featured.filter((row) => row.exe_acc < 1);
  fillSelect("mistake-model", erring.map((row) => [row.model_id, row.model_id]));
  byId("mistake-card").hidden = byId("to-mistakes").hidden = !erring.length;
  listMistakes();
}

function drawAll() {
  drawSplit();
  drawArithmetic(content.arithmetic);
  drawTrends(content.trends);
}

// Real data comes before synthetic, and test before dev.
const rank = (row) => (row.dataset === "sample") * 8 + (row.dataset !== "finqa") * 4 + ["test", "dev", "train"].indexOf(row.split);
const splits = distinct([...content.leaderboard].sort((a, b) => rank(a) - rank(b)).map(splitOf));
const kinds = ["error_type", "error_cause"].flatMap((name) => distinct(column(content.mistakes, name)).filter(Boolean).sort());
fillSelect("split", splits.map((split) => [split, split]));
fillSelect("mistake-kind", [["every kind of error", ""], ...kinds.map((kind) => [words(kind), kind])]);
byId("split").parentElement.hidden = !splits.length;
byId("nothing").hidden = splits.length > 0;
byId("search").value = kept.get("search") ?? "";
for (const id of FILTERS) {
  byId(id).oninput = () => {
    id === "split" ? drawSplit() : listMistakes();
    keepFilters();
  };
}
PHONE.onchange = drawAll;
drawAll();
