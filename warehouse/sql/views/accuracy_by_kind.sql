-- One row is an evaluation on whole reports, for one kind of question.
SELECT * RENAME (slice AS question_kind)
FROM report_scores_by('question_kind')
ORDER BY evaluation_id, question_kind
