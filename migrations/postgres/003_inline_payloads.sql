-- Most payloads fit a page. Moving those over 2 KB to the TOAST table cost more than the insert itself.
ALTER TABLE session_log SET (toast_tuple_target = 8160);
