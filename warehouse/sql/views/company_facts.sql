-- One row is a company's figure for a concept and a period, on the default basis. The latest
-- filing wins, of those that have it in a primary statement if any does.
SELECT
    first_value(company) OVER (
        PARTITION BY company_key ORDER BY filing_period_end DESC NULLS LAST, company
    ) AS company,
    concept, fiscal_year, fiscal_period, period_start, period_end, value, unit, form, file, source,
    months, derivation, failed_check
FROM report_facts
WHERE concept IS NOT NULL AND segment IS NULL AND fiscal_period IS NOT NULL
    AND entity = 'group' AND scenario = 'actual' AND bound = '' AND basis = 'statutory'
    AND currency_role = 'reporting' AND share_class = '' AND due_year IS NULL
QUALIFY row_number() OVER (
    PARTITION BY company_key, concept, fiscal_year, fiscal_period,
        CASE WHEN fiscal_period IN ('M', 'TTM') THEN period_end END
    ORDER BY
        statement IS NULL, filing_period_end DESC NULLS LAST, form LIKE '%/A' DESC,
        form LIKE '%release', position
) = 1
ORDER BY company, concept, fiscal_year, fiscal_period, period_end
