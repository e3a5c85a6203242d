CREATE TABLE shape.study_tables (
    study VARCHAR,
    question VARCHAR,
    position INTEGER,
    view_name VARCHAR,
    title VARCHAR,
    sql VARCHAR,
    test VARCHAR,
    chart VARCHAR,
    x VARCHAR,
    y VARCHAR,
    series VARCHAR,
    facet VARCHAR,
    low VARCHAR,
    high VARCHAR
);

COMMENT ON TABLE shape.study_tables IS 'One row per table of a study''s results.';
COMMENT ON COLUMN shape.study_tables.study IS 'The study''s name.';
COMMENT ON COLUMN shape.study_tables.question IS 'What the study asks.';
COMMENT ON COLUMN shape.study_tables.position IS 'The table''s place in the study, from 1.';
COMMENT ON COLUMN shape.study_tables.view_name IS 'The view that has its rows.';
COMMENT ON COLUMN shape.study_tables.title IS 'What it shows.';
COMMENT ON COLUMN shape.study_tables.sql IS 'The query of the grid''s file that it came from.';
COMMENT ON COLUMN shape.study_tables.test IS
    'The statistics applied to that query''s rows, if any: mean, paired or trend.';
COMMENT ON COLUMN shape.study_tables.chart IS 'How the report draws it: line, dot, box or bar. Null for a plain table.';
COMMENT ON COLUMN shape.study_tables.x IS 'The column that tells the marks apart.';
COMMENT ON COLUMN shape.study_tables.y IS 'The column of figures.';
COMMENT ON COLUMN shape.study_tables.series IS 'The column that gives the colours, if any.';
COMMENT ON COLUMN shape.study_tables.facet IS 'The column that gives the panels, if any.';
COMMENT ON COLUMN shape.study_tables.low IS 'The column with the lower end of an interval, if any.';
COMMENT ON COLUMN shape.study_tables.high IS 'The column with its upper end.';
