-- One row per cell of $cells (line, cell) that is a number, with how many decimals it was written with.
WITH without_symbols AS (
    -- The last two characters to remove are the no-break spaces that group digits in some languages.
    SELECT line, translate(cell, '−% ' || chr(160) || chr(8239), '-') AS cell
    FROM query($cells)
    WHERE length(cell) < 40
),
with_decimal_point AS (
    SELECT line, if($has_decimal_comma, translate(cell, ',.', '.'), replace(cell, ',', '')) AS cell
    FROM without_symbols
)
SELECT line, try_cast(cell AS DOUBLE) AS number, length(regexp_extract(cell, '\.(\d*)', 1)) AS decimals
FROM with_decimal_point
WHERE abs(number) < 1e100
ORDER BY line;
