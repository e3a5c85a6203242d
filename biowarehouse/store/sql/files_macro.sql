-- Turns a comma-separated list of parts into absolute paths, with the characters of glob patterns escaped.
-- The warehouse's folder is the first that is known of: the one that biowarehouse has opened; the user's variable
-- `root`; the folder of the file that another client has opened; and the one in which biowarehouse last saw it.
CREATE OR REPLACE MACRO stored.files(listed) AS list_transform(
    string_split(listed, ','),
    lambda path: regexp_replace(
        coalesce(
            getvariable('biowarehouse_root') || '/',
            getvariable('root') || '/',
            CASE WHEN ends_with(current_setting('temp_directory'), 'warehouse.duckdb.tmp')
                THEN left(current_setting('temp_directory'), -20) END,
            $last_folder
        ),
        '([*?\[])', '[\1]', 'g'
    ) || path
)
