WITH shown AS (SELECT unnest([$runs]) AS run),
$labels
SELECT run, label FROM labels
