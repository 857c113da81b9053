// Questions and follow-ups, and the corrections that the user makes to their answers.

import { answerParts, operandName, placeOf } from "./answers.js";
import { byId, element, failure, fill, onSubmit, request, terms } from "./common.js";
import { closeEvidence, narrow, nearbyButton, showEvidence, startPicking } from "./evidence.js";
import { company, idsOf } from "./filings.js";

const TURNS_REMEMBERED = 10;

const conversations = new Map(); // the turns about each company

export function startConversation() {
  onSubmit(byId("asking"), () => {
    ask(byId("question").value);
    byId("question").value = "";
  });
  byId("afresh").onclick = () => {
    conversations.delete(company().name);
    closeEvidence();
    drawConversation();
    byId("question").focus();
  };
  for (const example of byId("examples").querySelectorAll("button")) {
    example.onclick = () => { ask(example.textContent); byId("question").focus(); };
  }
}

export function drawConversation() {
  const turns = turnsNow();
  byId("turns").replaceChildren(...turns.map((own) => own.article));
  byId("afresh").hidden = !turns.length;
  byId("examples").hidden = turns.length > 0;
  byId("question").placeholder = turns.length ? "Ask another, or follow up: and the year before?" : `Ask about ${company().name}`;
}

function turnsNow() {
  if (!conversations.has(company().name)) conversations.set(company().name, []);
  return conversations.get(company().name);
}

function ask(question) {
  const turns = turnsNow();
  const turn = new Turn(company(), question, turns.slice(-TURNS_REMEMBERED));
  turns.push(turn);
  drawConversation();
  turn.article.scrollIntoView({ block: "nearest" });
}

class Turn {
  constructor(company, question, before) {
    Object.assign(this, { company, question, files: idsOf(company) });
    this.body = element("div", element("p.note", "Working it out…"));
    this.saving = element("div", { role: "status" });
    this.article = element("article.turn", { tabIndex: -1 }, element("h3", question), this.body, this.saving);
    this.done = this.ask(before).catch((error) => this.body.replaceChildren(failure(error)));
  }

  async ask(before) {
    await Promise.all(before.map((own) => own.done));
    this.earlier = before.map((own) => own.answer?.query).filter(Boolean);
    this.show(await request("ask", { files: this.files, question: this.question, earlier: this.earlier }));
  }

  show(answer) {
    this.answer = answer;
    const wrong = element("button.link", { onclick: () => this.startPicking() }, "Wrong?");
    const parts = answer.reason ? this.decline() : answerParts(this.company, answer, wrong);
    this.body.replaceChildren(...[parts, this.queryEditor()].flat(2).filter(Boolean));
    const first = answer.operands.find((own) => own.fact != null);
    if (!narrow.matches && this.article.checkVisibility()) {
      if (first) showEvidence(placeOf(this.company, answer, first));
      else closeEvidence();
    }
    this.article.scrollIntoView({ block: "nearest" });
  }

  decline() {
    const { reason, reading, nearest } = this.answer;
    const choices = nearest.map((own) => element("div", nearbyButton(this.company, own), element("button", {
      ariaLabel: `Use ${own.printed}, ${own.label}`,
      onclick: () => this.pick(own).catch((error) => this.saving.replaceChildren(failure(error))),
    }, "Use")));
    return [
      element("div.result-line", element("strong", "No answer"), element("button.link", { onclick: () => this.startPicking() }, "Find the figure")),
      terms([["Why", reason], ["Read as", reading]]),
      nearest.length && [element("p.note", "The nearest figures. Use one if it is what you mean."), element("div.figures", choices)],
    ];
  }

  queryEditor() {
    const query = element("input", { value: this.answer.query ?? "", ariaLabel: "Query", required: true, spellcheck: false });
    const run = async () => {
      this.show(await request("query", { files: this.files, query: query.value }));
      this.article.focus();
      const save = element("button.link", { onclick: () => this.save(this.answer.query) }, "Save this as the right answer");
      return !this.answer.reason && element("p.note", "This is your query's answer. ", save);
    };
    const form = element("form.controls", query, element("button", { type: "submit" }, "Run"));
    return element("details", element("summary", "Query"),
      onSubmit(form, () => fill(this.saving, run)), terms([["Program", this.answer.program, "formula"]]));
  }

  startPicking() {
    const { answer, company } = this;
    const operands = answer.operands.filter((own) => own.fact != null);
    const isCalculated = operands.length > 1 && answer.query;
    const choices = [
      ...(answer.reason && answer.query ? [{ text: "the missing figure" }] : []),
      ...(isCalculated ? operands.map((own) => ({ text: operandName(own), replaces: own })) : []),
      { text: "the whole answer", replaces: operands.length === 1 && answer.query ? operands[0] : "answer" },
    ];
    const first = operands[0] ?? answer.nearest[0];
    startPicking(first && placeOf(company, answer, first), {
      company,
      choices: choices.map((own) => ({ ...own, place: own.replaces?.file && placeOf(company, answer, own.replaces) })),
      pick: (figure, replaces) => this.pick(figure, replaces),
      decline: () => {
        this.show({ reason: "You said that the filing has none.", operands: [], nearest: [] });
        this.save(null);
      },
    });
  }

  async pick(figure, replaces) {
    const named = ({ file, fact }) => ({ file: this.company.files[file], fact });
    const answer = await request("pick", {
      files: this.files,
      figure: named(figure),
      query: replaces === "answer" ? null : this.answer.query,
      replaces: replaces?.file ? named(replaces) : null,
    });
    if (answer.reason) throw new Error(answer.reason);
    this.show({ ...answer, confidence: null });
    this.save(answer.query);
    setTimeout(() => this.article.focus()); // once the evidence no longer covers it
  }

  save(query) {
    const { files, question, earlier } = this;
    this.saving.replaceChildren(element("p.note", "Saving the correction…"));
    fill(this.saving, () => request("corrections", { files, question, query, earlier }).then(
      ({ corrections }) => element("p.saved", `Saved as a correction (${corrections} in all).`),
      (error) => element("p.warning", `Not saved as a correction. ${error.message}`)));
  }
}
