-- One row per run, with the label that figures give it.
WITH shown AS (SELECT unnest([$runs]) AS run),
$labels
SELECT run, label FROM labels
