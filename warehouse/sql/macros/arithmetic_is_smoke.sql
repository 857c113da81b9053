-- Whether a run's config says that it asked only a few arithmetic problems.
CREATE OR REPLACE MACRO arithmetic_is_smoke(config) AS
json_extract_string(config, '$.profile') IS NOT DISTINCT FROM 'smoke'
    OR json_extract_string(config, '$.limit') IS NOT NULL
