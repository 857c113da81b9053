-- One row is a figure of a stored report, as that report was last read.
SELECT * EXCLUDE (commit_number) REPLACE (
    -- A reading that was stored without a basis is on the default one.
    coalesce(entity, 'group') AS entity,
    coalesce(scenario, 'actual') AS scenario,
    coalesce(bound, '') AS bound,
    coalesce(basis, 'statutory') AS basis,
    coalesce(currency_role, 'reporting') AS currency_role,
    coalesce(share_class, '') AS share_class
)
FROM stored.report_facts
SEMI JOIN runs USING (commit_number)
QUALIFY commit_number = max(commit_number) OVER (PARTITION BY file_hash)
