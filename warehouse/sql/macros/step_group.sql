-- The papers' groups of programs by length: '1', '2' or '3+'.
CREATE OR REPLACE MACRO step_group(steps) AS
    CASE WHEN steps = 1 THEN '1' WHEN steps = 2 THEN '2' WHEN steps >= 3 THEN '3+' END
