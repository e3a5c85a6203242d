SELECT run, epoch, value AS loss
FROM metrics
WHERE metric = 'loss' AND split = 'train' AND epoch IS NOT NULL AND run IN ($runs)
-- A long run shows about fifty of its epochs.
QUALIFY (epoch - 1) % ceil(max(epoch) OVER (PARTITION BY run) / 50) = 0 OR epoch = max(epoch) OVER (PARTITION BY run)
ORDER BY run, epoch
