-- SOPs used to be learned by rules about grammar, with no proof. They still run by
-- name, but are matched again only once a run has proved them or the user has approved them.
UPDATE sops SET unverified = 1 WHERE origin = 'learned' AND NOT EXISTS (
    SELECT 1 FROM sop_versions v WHERE v.sop = sops.id AND v.version = sops.version
        AND iif(json_valid(body), body ->> 'guide_only', NULL) IS NOT NULL);

-- A version's file as the user wrote it, if that has comments.
ALTER TABLE sop_versions ADD COLUMN file TEXT NOT NULL DEFAULT '';

-- A step now says whether it may type over text. What the user taught does so, as it did.
UPDATE sop_versions SET body = json_set(body, '$.steps', json((
    SELECT json_group_array(json(CASE
        WHEN step.type = 'text' THEN json_quote(step.value)
        WHEN step.value ->> 'do' LIKE 'type %' AND step.value ->> 'by' IS NULL THEN json_set(step.value, '$.replaces', json('true'))
        ELSE step.value
    END))
    FROM json_each(body, '$.steps') step)))
WHERE json_valid(body) AND sop IN (SELECT id FROM sops WHERE origin = 'taught');
