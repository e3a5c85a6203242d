-- One row per table of a study's results.
CREATE TABLE shape.study_tables (
    study VARCHAR,  -- The study's name.
    question VARCHAR,  -- What the study asks.
    position INTEGER,  -- The table's place in the study, from 1.
    view_name VARCHAR,  -- The view that has its rows.
    title VARCHAR,  -- What it shows.
    sql VARCHAR,  -- The query of the grid's file that it came from.
    test VARCHAR,  -- The statistics applied to that query's rows, if any: mean, paired or trend.
    chart VARCHAR,  -- How the report draws it: line, dot, box or bar. Null for a plain table.
    x VARCHAR,  -- The column that tells the marks apart.
    y VARCHAR,  -- The column of figures.
    series VARCHAR,  -- The column that gives the colours, if any.
    facet VARCHAR,  -- The column that gives the panels, if any.
    low VARCHAR,  -- The column with the lower end of an interval, if any.
    high VARCHAR  -- The column with its upper end.
);
