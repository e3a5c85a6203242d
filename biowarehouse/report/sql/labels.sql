-- `labels` has one row per run of `shown`. A run that the user did not name is labelled by its model, and by the
-- settings in which it differs from that model's other runs in `shown`.
differences AS (
    SELECT run, key, regexp_replace(s.value ->> '$$', '[]["]', '', 'g') AS setting,
        if(regexp_matches(setting, '^(\d|(true|false|yes|no)$$)'), key || '=' || setting, setting) AS phrase
    FROM runs, json_each(json_merge_patch(settings, json_object('view', view_name))) AS s
    WHERE run IN (SELECT run FROM shown) AND key <> 'threads'
    QUALIFY count(DISTINCT setting) OVER (PARTITION BY model, key) > 1 AND length(setting) BETWEEN 1 AND 40
),
labels AS (
    SELECT run, model, if(count(*) OVER (PARTITION BY short) = 1, short, concat_ws(' ', run, phrases)) AS label
    FROM (
        SELECT *, if(regexp_matches(run, '_[0-9a-f]{6}$$'), concat_ws(' ', model, phrases), run) AS short
        FROM runs SEMI JOIN shown USING (run)
        LEFT JOIN (SELECT run, string_agg(phrase, ', ' ORDER BY key) AS phrases FROM differences GROUP BY run)
            USING (run)
    )
)
