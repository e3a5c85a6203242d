-- One row per kind of file of which some were read by an older reader.
SELECT
    kind,
    count(DISTINCT (path, member)) AS n_files,
    arg_min(gain, reader_version) AS gain,
    list(DISTINCT command ORDER BY command) AS commands
FROM outdated_files
GROUP BY kind
ORDER BY kind
