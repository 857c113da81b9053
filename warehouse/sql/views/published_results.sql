-- One row is a figure that others published for FinQA's test split. Nothing here was measured by
-- finreason, and no other view reads it.
WITH caveats (kind, caveat) AS (
    VALUES
        ('leak', 'Probably not comparable: it seems to use data from before the May 2022 fix of a '
            || 'label leak in FinQA''s retriever. '
            || 'ELASTIC''s scorer also forgives a factor of 100.'),
        ('fixed', 'After the fix of the label leak, on the official files.'),
        ('prompted', 'A prompted language model, marked by another scorer.'),
        ('people', 'People, not a system.')
),

figures (system, exe, prog, one_step, two_steps, more_steps, source, kind) AS (
    VALUES
        ('Human experts', 91.16, 87.49, NULL, NULL, NULL, 'FinQA, arXiv 2109.00122', 'people'),
        ('Crowd workers', 50.68, 48.17, NULL, NULL, NULL, 'FinQA, arXiv 2109.00122', 'people'),
        ('APOLLO, ensemble', 71.07, 68.94, NULL, NULL, NULL, 'APOLLO, arXiv 2212.07249', 'fixed'),
        ('APOLLO', 67.99, 65.60, NULL, NULL, NULL, 'APOLLO, arXiv 2212.07249', 'fixed'),
        ('DyRRen', 63.30, 61.29, NULL, NULL, NULL, 'APOLLO, arXiv 2212.07249', 'fixed'),
        ('ELASTIC', 62.16, 57.54, NULL, NULL, NULL, 'APOLLO, arXiv 2212.07249', 'fixed'),
        ('FinQANet, large', 61.24, 58.86, NULL, NULL, NULL, 'FinQA''s README', 'fixed'),
        ('GPT-4', 68.79, NULL, NULL, NULL, NULL, 'APOLLO, arXiv 2212.07249', 'prompted'),
        ('GPT-3.5', 48.56, NULL, NULL, NULL, NULL, 'APOLLO, arXiv 2212.07249', 'prompted'),
        ('Program-of-Thought', 68.10, NULL, NULL, NULL, NULL, 'The RMMANR paper', 'prompted'),
        ('RMMANR, large', 71.63, 67.31, 80.34, 66.01, 30.95, 'The RMMANR paper', 'leak'),
        ('RMNR, large', 70.58, 66.61, 78.96, 65.04, 32.14, 'The RMMANR paper', 'leak'),
        ('RMNR, base', 65.33, 61.20, NULL, NULL, NULL, 'The RMMANR paper', 'leak'),
        ('MANR, large', 70.21, 65.74, 76.49, 68.22, 30.95, 'The RMMANR paper', 'leak'),
        ('MANR, base', 64.98, 61.12, NULL, NULL, NULL, 'The RMMANR paper', 'leak'),
        ('ELASTIC, large', 68.96, 65.21, 76.30, 66.01, 31.78, 'The RMMANR paper', 'leak'),
        ('ELASTIC, base', 62.66, 59.28, NULL, NULL, NULL, 'The RMMANR paper', 'leak'),
        ('NeRd', 52.48, 49.90, NULL, NULL, NULL, 'The RMMANR paper', 'leak')
)

SELECT
    system,
    round(exe / 100, 4) AS exe_acc,
    round(prog / 100, 4) AS prog_acc,
    round(one_step / 100, 4) AS exe_acc_1_step,
    round(two_steps / 100, 4) AS exe_acc_2_steps,
    round(more_steps / 100, 4) AS exe_acc_3_steps,
    kind = 'fixed' AS is_comparable,
    source,
    caveat
FROM figures
JOIN caveats USING (kind)
ORDER BY is_comparable DESC, kind, exe DESC
