-- Uses: stored.metrics, stored.unit_metrics
CREATE OR REPLACE VIEW unit_metrics AS
FROM stored.unit_metrics WHERE value IS NOT NULL
UNION ALL
SELECT run, metric, NULL, subject, value
FROM stored.metrics
WHERE metric IN ('auc', 'average_precision', 'brier', 'spearman') AND fold IS NULL AND value IS NOT NULL;

COMMENT ON VIEW unit_metrics IS
    'One row per run, metric and unit: the figures by which runs are paired when they are compared.';
