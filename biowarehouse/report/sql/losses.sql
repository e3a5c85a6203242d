-- One row per run and epoch, with the training loss.
WITH shown AS (
    SELECT run, epoch, value AS loss, max(epoch) OVER (PARTITION BY run) AS epochs
    FROM metrics
    WHERE metric = 'loss' AND split = 'train' AND epoch IS NOT NULL AND run IN ($runs)
),
$labels
SELECT label, run, epoch, loss
FROM shown JOIN labels USING (run)
WHERE (epoch - 1) % ceil(epochs / 50) = 0 OR epoch = epochs  -- A long run shows about fifty.
ORDER BY label, epoch
