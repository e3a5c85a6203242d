-- Usage: predict(run_name, view_name, settings := NULL)
-- Uses: stored.no_job
CREATE OR REPLACE MACRO predict(run_name, view_name, settings := NULL) AS stored.no_job('predict');

COMMENT ON MACRO predict IS
    'Apply a trained run to a view and return the new run''s name. Settings may include name and where.';
