-- A step now says whether a model wrote it. These are the SOPs in which one did:
-- those that were learned, unless the run that taught it is on record as builtin's.
CREATE TEMP TABLE planned AS
SELECT id FROM sops WHERE origin = 'learned' AND id NOT IN (
    SELECT sops.id FROM runs JOIN sops ON sops.name = runs.sop JOIN sop_versions v ON v.sop = sops.id
    WHERE sops.version = 1 AND runs.started <= v.time AND runs.planner = 'builtin' AND runs.model_calls = 0);

-- In any other, a repair's steps are those that no version from the user has.
CREATE TEMP TABLE users_steps AS
SELECT sop, iif(step.type = 'text', step.value, step.value ->> 'do') AS text
FROM sop_versions, json_each(iif(json_valid(body), body, '{}'), '$.steps') step
WHERE sop NOT IN planned AND note NOT LIKE 'repaired at %' AND note != 'another wording';
CREATE INDEX temp.users_steps_by_sop ON users_steps (sop, text);

UPDATE sop_versions SET body = json_set(body, '$.steps', json((
    SELECT json_group_array(json(CASE
        WHEN (sop_versions.sop, iif(step.type = 'text', step.value, step.value ->> 'do')) IN users_steps
            THEN iif(step.type = 'text', json_quote(step.value), step.value)
        WHEN step.type = 'text' THEN json_object('do', step.value, 'by', 'model')
        ELSE json_set(step.value, '$.by', 'model')
    END))
    FROM json_each(body, '$.steps') step)))
WHERE json_valid(body) AND (sop IN planned OR sop IN (SELECT sop FROM sop_versions WHERE note LIKE 'repaired at %'));

DROP TABLE planned;
DROP TABLE users_steps;
