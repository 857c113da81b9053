// The page's controls: the choice of questions, the headline figures and the browser of mistakes.

const MISTAKES_PER_PAGE = 10;
const splitOf = (row) => `${row.dataset} · ${row.split}`;
const inSplit = (rows) => rows.filter((row) => splitOf(row) === byId("split").value);

function fillSelect(id, options) {
  byId(id).replaceChildren(...options.map(([text, value]) => new Option(text, value)));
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
  byId("tiles").append(
    tile(best.is_champion ? "Champion" : "Leading model", best.system, best.model_id),
    tile("Execution accuracy", percent(best.exe_acc), range(best.exe_low, best.exe_high, best.n)),
    tile("Program accuracy", percent(best.prog_acc), range(best.prog_low, best.prog_high, best.n)),
    ...content.recall
      .filter((row) => row.evaluation_id === best.evaluation_id && row.k === 3)
      .map((row) => tile("Retrieval recall@3", percent(row.fact_recall), range(row.recall_low, row.recall_high, row.n))),
  );
}

function mistakeCard(row) {
  const worked = (program, answer) => `${program ?? "no program"}  =  ${answer ?? "no answer"}`;
  const line = (name, className, text) => [element("dt", "", name), element("dd", className, text)];
  const confidence = row.confidence === null ? [] : [`confidence ${percent(row.confidence)}`];
  const notes = [words(row.error_type), words(row.error_cause), ...confidence, row.example_id];
  return element("article", "mistake",
    element("h3", "", row.question),
    element("p", "note", notes.join(" · ")),
    element("dl", "",
      ...line("Gold", "gold", worked(row.gold_program, row.gold_answer)),
      ...line("Predicted", "predicted", worked(row.predicted_program, row.predicted_answer)),
      ...line("Evidence", "", row.evidence || "none recorded")));
}

function listMistakes(limit = MISTAKES_PER_PAGE) {
  const terms = byId("search").value.toLowerCase().split(/\s+/);
  const kind = byId("mistake-kind").value;
  const all = content.mistakes.filter((row) => String(row.evaluation_id) === byId("mistake-model").value);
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
  drawSteps(inSplit(content.steps));
  drawErrorTypes(inSplit(content.errorTypes));
  drawErrorCauses(inSplit(content.errorCauses).filter((row) => row.place === 1));
  drawCoverage(inSplit(content.coverage));
  drawAblations(inSplit(content.ablations));
  drawCurves("loss", curves, "loss", { rangemode: "tozero" });
  drawCurves("dev-score", curves, "dev_score", PERCENT_AXIS);
  fillSelect("mistake-model", featured.map((row) => [row.model_id, row.evaluation_id]));
  listMistakes();
}

// Real data comes before synthetic, and test before dev.
const rank = (row) => (row.dataset === "sample") * 8 + (row.dataset !== "finqa") * 4 + ["test", "dev", "train"].indexOf(row.split);
const splits = distinct([...content.leaderboard].sort((a, b) => rank(a) - rank(b)).map(splitOf));
const kinds = ["error_type", "error_cause"].flatMap((name) => distinct(column(content.mistakes, name)).filter(Boolean).sort());
fillSelect("split", splits.map((split) => [split, split]));
fillSelect("mistake-kind", [["every kind of error", ""], ...kinds.map((kind) => [words(kind), kind])]);
byId("split").parentElement.hidden = !splits.length;
byId("split").onchange = drawSplit;
for (const id of ["search", "mistake-model", "mistake-kind"]) byId(id).oninput = () => listMistakes();
drawSplit();
drawArithmetic(content.arithmetic);
drawTrends(content.trends);
