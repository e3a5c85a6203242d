CREATE OR REPLACE MACRO stored.no_job(job) AS
error(job || '() starts a job only when your own statement calls it, in biowarehouse sql or Warehouse.sql: '
    || 'not from a view, a macro or another client.')::VARCHAR;

COMMENT ON MACRO stored.no_job IS
    'The error that train, predict and evaluate raise, except in a statement that the user gives to biowarehouse.';
