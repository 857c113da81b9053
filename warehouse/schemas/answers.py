"""Answers to users' questions about their own reports."""

from finreason.warehouse.schemas.columns import CONFIDENCE, MODEL_ID, MODELS, QUESTION, TEXT, table

TABLES = {
    "answers": table(
        model_id=MODEL_ID,
        report=(TEXT, "The report that was asked about."),
        question=QUESTION,
        answer=(TEXT, "The answer; null if the model declined."),
        unit=(TEXT, "The answer's unit."),
        formula=(TEXT, "The calculation, as an analyst would write it."),
        program=(TEXT, "The program that gave the answer."),
        operands=(TEXT, "Each operand's value and source, as JSON."),
        confidence=CONFIDENCE,
        reason=(TEXT, "Why."),
        value=(TEXT, "The answer unrounded, and in full."),
        definition=(TEXT, "The definitions that were used."),
        period=(TEXT, "The periods that the answer is for."),
        path=(TEXT, "How the question was read, and where its figures stand."),
        query=(TEXT, "The query that the question became; `ask --query` runs it again."),
        reading=(TEXT, "That query in plain words."),
        notes=(TEXT, "What to know about the answer, a line each: annualised, derived, restated."),
        models=MODELS,
    ),
}
