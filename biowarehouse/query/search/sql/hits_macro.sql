-- Takes the place of the stored macro of this name, on biowarehouse's own connections.
CREATE TEMP MACRO IF NOT EXISTS search_hits(task, asked, k, doc_ids) AS TABLE
SELECT unnest(CASE WHEN answer.problem IS NULL THEN answer.hits ELSE error(answer.problem) END, max_depth := 2)
FROM (SELECT biowarehouse_search(task, asked::VARCHAR[], k::BIGINT, doc_ids::VARCHAR[]) AS answer);
