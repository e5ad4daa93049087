-- A decision is stored before its action, so "made" was true only of what the user did by hand.
UPDATE audit SET decision = json_set(decision, '$.by_hand', json('true'))
WHERE CASE WHEN json_valid(decision) THEN json_extract(decision, '$.made') END;
UPDATE audit SET decision = json_remove(decision, '$.made') WHERE json_valid(decision);

UPDATE entries SET data = json_set(data, '$.gate.by_hand', json('true'))
WHERE CASE WHEN event = 'gate' AND json_valid(data) THEN json_extract(data, '$.gate.made') END;
UPDATE entries SET data = json_remove(data, '$.gate.made') WHERE event = 'gate' AND json_valid(data);
