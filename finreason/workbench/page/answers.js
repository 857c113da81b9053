// An answer: its figure or chart, how it was read, and its operands.

import { amount, digits, element, joined, terms } from "./common.js";
import { figureButton } from "./evidence.js";

const OPERANDS_SHOWN = 6;
const PERIOD = /^(fiscal |FY|Q[1-4] (of )?(fiscal |FY)?|[A-Z][a-z]+ )?\d{4}(-\d\d-\d\d)?$/;

export const placeOf = (company, answer, { file, fact }) => ({ company, file, fact, cited: answer.operands });

export const operandName = (own) => joined(own.label ?? own.source, own.period);

// `beside` goes at the end of the first line.
export function answerParts(company, answer, beside) {
  const isList = typeof answer.answer === "object";
  const count = isList && Object.keys(answer.answer).length;
  const isLookup = !/ [-+*/^>] /.test(answer.formula ?? "");
  return [
    element("div.result-line",
      !count && element("strong", isList ? "none" : amount(answer.answer, answer.unit)),
      element("span.note", joined(count ? answer.unit !== "%" && answer.unit : answer.period, answer.confidence != null && `${Math.floor(answer.confidence * 100)}% confident`)),
      beside),
    count && chart(answer),
    answer.notes.map((text) => element("p.warning", text)),
    terms([["Read as", answer.reading], ["Definition", answer.definition], ["Formula", !isLookup && answer.formula?.replaceAll("; ", "\n"), "formula"]]),
    operands(company, answer),
  ];
}

function operands(company, answer) {
  const namesFiles = Object.keys(company.files).length > 1;
  const buttons = answer.operands.map((own) => figureButton(
    placeOf(company, answer, own),
    Math.abs(own.value) < 1 ? digits(own.value) : own.value.toLocaleString("en-US"),
    operandName(own),
    joined(own.page && `page ${own.page}`, namesFiles && own.file)));
  const rest = buttons.splice(buttons.length > OPERANDS_SHOWN + 1 ? OPERANDS_SHOWN : Infinity);
  return [
    element("div.figures", buttons),
    rest.length && element("details", element("summary", `${rest.length} more figures`), element("div.figures", rest)),
  ].filter(Boolean);
}

function chart({ answer, labels, unit }) {
  const entries = labels.map((label) => [label, answer[label]]);
  const values = entries.map(([, value]) => value);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const share = (size) => `${(100 * size) / (most - least || 1)}%`;
  const bars = entries.map(([label, value]) => element(value < 0 ? "div.is-negative" : "div", { role: "listitem" },
    element("span", label),
    element("div.track", element("div.fill", { style: { "--start": share(Math.min(value, 0) - least), "--size": share(Math.abs(value)) } })),
    element("b", unit === "%" ? amount(value, unit) : digits(value))));
  const isOverTime = entries.every(([label]) => PERIOD.test(label));
  return element(isOverTime ? "div.chart.over-time" : "div.chart", { role: "list" }, bars);
}
