-- count restores in the 30 days before end.
INSERT INTO audit_restore_rows (time, id, tenant, session_id, user_id, actor, target, outcome, restored, finished)
WITH intHash64(intDiv(number, 4) + 1) AS s, intHash64(s) % intDiv({total:UInt64}, 100) AS u
SELECT
    fromUnixTimestamp64Milli(toInt64({end:Int64} - 2592000000 * (1 - number / {count:UInt64}))), hex(sipHash128(number)),
    concat('tenant-', toString(u % 200)), toString(reinterpretAsUUID(sipHash128(s))), concat('user-', lower(hex(intHash32(u)))),
    concat('api 10.0.0.', toString(s % 20)), 'reply', 'restored', ['[PERSON_1]', '[EMAIL_ADDRESS_1]'], true
FROM numbers({from:UInt64}, {count:UInt64})
