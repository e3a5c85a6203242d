-- One row per set of phenotype runs that can be compared: they share their species, labels, traits and kind of fold.
SELECT view_name, view_filter, nullif(settings ->> 'labels', '') AS labels, settings ->> 'folds' AS folds,
    nullif(regexp_replace(settings ->> 'traits', '[]["]', '', 'g'), '') AS traits,  -- A list, or text with commas.
    list({run: run, model: model} ORDER BY value DESC, run) AS runs
FROM runs JOIN metrics USING (run)
WHERE metric = 'mean_auc' AND value IS NOT NULL AND trained_run IS NULL
GROUP BY view_name, view_filter, labels, folds, traits
ORDER BY traits IS NOT NULL, count(*) DESC, view_name, view_filter, labels, folds, traits LIMIT 10
