package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"weir/internal/replay"
)

type replayResult struct {
	Differences []replay.Difference
	Summary     struct {
		replay.Summary
		Baseline   string `json:"baseline"`
		Tombstones bool   `json:"tombstones"`
	}
	raw string
}

// changes returns a line for each difference.
func (r replayResult) changes() string {
	var lines []string
	for _, d := range r.Differences {
		lines = append(lines, fmt.Sprint(d.SessionID, " ", d.Seq, " ", d.From.Decision, ">", d.To.Decision, " ", d.Changed))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func (s shell) replay(args ...string) (r replayResult) {
	s.t.Helper()
	r.raw = s.run(append([]string{"replay"}, args...)...)
	lines := slices.Collect(strings.Lines(r.raw))
	for _, line := range lines[:len(lines)-1] {
		r.Differences = append(r.Differences, decode[replay.Difference](s.t, line))
	}
	r.Summary = decode[struct {
		replay.Summary
		Baseline   string `json:"baseline"`
		Tombstones bool   `json:"tombstones"`
	}](s.t, lines[len(lines)-1])
	return r
}

func (s shell) candidate(yaml string) string {
	return "--config=" + writeFile(s.t, s.t.TempDir(), "candidate.yaml", yaml)
}

// replayMark returns a time between everything that was published before it and after.
func (s *site) replayMark() string {
	s.t.Helper()
	s.settle()
	mark := time.Now().Add(2 * time.Millisecond).Truncate(time.Millisecond)
	eventually(s.t, "the clock", func() bool { return time.Now().After(mark) })
	return mark.Format(time.RFC3339Nano)
}

// everything returns all that a command could have changed on the servers, once no instance runs.
func (s *site) everything() string {
	s.t.Helper()
	var parts []string
	for table := range strings.FieldsSeq(s.postgres(`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`)) {
		parts = append(parts, table+" "+s.postgres(`SELECT md5(coalesce(string_agg(xmin::text || t::text, '' ORDER BY t::text), '')) FROM `+table+` t`))
	}
	tables, err := s.clickhouse(`SHOW TABLES`)
	check(s.t, err)
	for table := range strings.FieldsSeq(tables) {
		if strings.HasSuffix(table, "_rows") || table == "weir_migrations" {
			rows, err := s.clickhouse(`SELECT count() FROM ` + table + ` FINAL`)
			check(s.t, err)
			parts = append(parts, table+" "+rows)
		}
	}
	topics, err := s.admin.ListTopics(s.ctx())
	check(s.t, err)
	for _, topic := range topics.Names() {
		for _, p := range topics[topic].Partitions.Sorted() {
			parts = append(parts, fmt.Sprint(topic, " ", p.Partition, " ", s.ends(topic)[topic][p.Partition].Offset))
		}
	}
	groups, err := s.admin.ListGroups(s.ctx())
	check(s.t, err)
	for _, group := range groups.Groups() {
		offsets, err := s.admin.FetchOffsets(s.ctx(), group)
		check(s.t, err)
		parts = append(parts, fmt.Sprint(group, offsets.Sorted()))
	}
	transactions, err := s.admin.ListTransactions(s.ctx(), nil, nil)
	check(s.t, err)
	return fmt.Sprintln(strings.Join(parts, "\n"), transactions.Sorted(), tables)
}

const replayPolicy = `
tiers: {small: {budget: 300}, capped: {messages_per_minute: 3}, daily: {daily_tokens: 120}}
profiles:
  default:
    risk: {restrict_at: 1.5, review_at: 2.5}
    tools: {rules: [{id: refunds, when: 'tool == "refund" && args.amount > 500', decision: review, reason: large}]}
`

func replayEvent(session string, fields object) string {
	fields["session_id"] = session
	return encode(fields)
}

func TestReplayUnderTheUnchangedPolicyFindsNothingAndChangesNothing(t *testing.T) {
	s := newSite(t)
	s.useOwnKafka(nil) // so that every topic and group is this test's
	s.configure(replayPolicy)
	a := s.start("a")
	limited := func(user, session, tier string) {
		s.send(replayEvent(session, object{"user_id": user, "tier": tier, "role": "user", "content": "Where is my parcel? It was due on Monday."}))
		s.replayMark()
	}
	repeated := replayEvent("ids", object{"event_id": "e1", "role": "user", "content": "Mail ana@example.com"})
	s.send(repeated, say("risky", attack), say("risky", attack), conversation("review", object{"role": "user", "content": "Refund me."}, call("c1", "refund", object{"amount": 900})))
	limited("cy", "rate-1", "capped")
	limited("di", "day-1", "daily")
	limited("di", "day-1", "daily")

	mark := s.replayMark()
	s.send(repeated, say("ids", "Or ana@example.com, or bo@example.com"), say("risky", attack), say("risky", "Hello."), conversation("risky", call("c1", "forward", object{"to": "x"})),
		replayEvent("review", object{"control": "approval", "call_id": "c1", "approved": true}), conversation("review", result("c1", "Done."), call("c2", "refund", object{"amount": 700})),
		replayEvent("ids", object{"profile": "unknown", "role": "user", "content": "Hello."}))
	for i := range 7 {
		limited("cy", fmt.Sprint("rate-", i%2), "capped")
		limited("di", fmt.Sprint("day-", i%2), "daily")
	}
	s.produceBadInputs()
	s.send(generate(300)...)
	s.awaitLoaded()
	a.stop()
	s.send(say("late", "Nobody has processed this."))

	total, all := 0, ""
	for _, records := range s.published() {
		for _, r := range records {
			total, all = total+1, all+r.raw
		}
	}
	contains(t, "the traffic", all, `"duplicate"`, `"reject"`, "limit.message_rate", "limit.daily_tokens", "policy.risk", "a reviewer approved it", `"decision":"review"`)
	before := s.everything()
	// The small cache sends sessions through the scratch file.
	whole := s.with("WEIR_CACHE_MB=1").replay("--exit-code")
	equal(t, "the differences", whole.changes(), "")
	equal(t, "compared and pending", fmt.Sprint(whole.Summary.Compared, whole.Summary.Pending), fmt.Sprint(total, 1))
	late, early := s.replay("--since", mark, s.candidate(replayPolicy)), s.replay("--until", mark)
	equal(t, "the differences from the middle", late.changes(), "")
	equal(t, "the two halves", fmt.Sprint(early.Summary.Compared, late.Summary.Compared), fmt.Sprint(8, total-8))
	other := s.replay(s.candidate("tiers: {small: {messages_per_minute: 2}, capped: {}, daily: {}}"))
	equal(t, "another policy differs", other.Summary.Rules["limit.message_rate"].Added > 100 && other.Summary.Rules["limit.daily_tokens"].Removed > 0, true)
	equal(t, "the servers", s.everything(), before)
}

func TestReplayShowsWhatACandidateChangesWithoutTextOrTheErased(t *testing.T) {
	s := newSite(t)
	s.configure("profiles: {default: {}, shop: {}}")
	s.start("a")
	s.send(say("mail", "Mail ana@example.com"), say("card", "Card 4539187022645193."), say("attack", attack), say("plain", "Hello."),
		conversation("call", object{"role": "user", "content": "Refund me."}, call("c1", "refund", object{"amount": 900})),
		replayEvent("gone", object{"profile": "shop", "role": "user", "content": "Hello."}), replayEvent("new", object{"profile": "bank", "role": "user", "content": "Hello."}),
		replayEvent("osei-1", object{"user_id": "osei", "role": "user", "content": "Mail osei@example.com"}), say("osei-1", "Or osei@example.org"))
	s.settle()
	s.eraseVerified("--user", "osei")
	candidate := s.candidate(`
profiles:
  bank: {}
  default:
    shadow: [injection]
    pii: {actions: {EMAIL_ADDRESS: keep, CREDIT_CARD: partial}}
    tools: {rules: [{id: refunds, when: 'tool == "refund"', decision: block, reason: no refunds}]}`)
	got := s.replay(candidate)
	equal(t, "the differences", got.changes(), `attack 1 block>allow [decision rules]
call 2 allow>block [decision tool_calls rules]
card 1 sanitize>sanitize [masking]
gone 1 allow>reject [decision]
mail 1 sanitize>allow [decision rules masking]
new 0 reject>allow [decision]`)
	equal(t, "the counts", fmt.Sprint(got.Summary.Compared, got.Summary.Different, got.Summary.Erased, got.Summary.Calls, got.Summary.Decisions["block -> allow"], got.Summary.Rules["pii.email"]),
		"8 6 2 map[allow -> block:1] 1 {0 1}")
	lacks(t, "the output", got.raw, "ana@", "osei", "4539", "previous instructions")
	equal(t, "with --summary", len(s.replay(candidate, "--summary").Differences), 0)
	equal(t, "with --exit-code", s.spawn(nil, "replay", candidate, "--exit-code").wait(), 1)

	file := writeFile(t, t.TempDir(), "events.jsonl", say("osei-1", "Mail osei@example.com")+"\n"+say("mail", "Mail ana@example.com")+"\n"+
		replayEvent("other", object{"user_id": "osei", "role": "user", "content": "Mail osei@example.com"}))
	got = s.replay(candidate, file)
	equal(t, "a file", fmt.Sprint(got.changes(), got.Summary.Erased, got.Summary.Tombstones), "mail 1 sanitize>allow [decision rules masking]2 true")
	wrongKey := s.with("WEIR_KEY=" + strings.Repeat("k", 32))
	contains(t, "a file, with tombstones that cannot be read", wrongKey.refused("replay", candidate, file), "--offline")
	equal(t, "offline", wrongKey.replay(candidate, file, "--offline").Summary.Compared, 3)
}

func TestReplayJudgesTokensAsTheyWereThen(t *testing.T) {
	s := newSite(t)
	s.configure(securityConfig)
	s.securityCreateEvents("LogAppendTime")
	s.start("a")
	var now time.Time
	token, worker := securityToken("ana", "s", object{"jti": "t1"}), securityToken("worker", "", object{"service": true, "scope": "role:* control:*"})
	s.securityProduce(0, token, now, say("s", "Mail ana@example.com"))
	s.securityProduce(0, "", now, say("s", "Mail bo@example.com"))
	s.securityProduce(0, worker, now, securityEvent("elsewhere", object{"control": "revoke", "token_id": "t1"}))
	s.settle()
	s.securityProduce(0, token, now, say("s", "Mail cy@example.com"))
	s.securityExpect(map[string]string{"s": "sanitize no_token revoked_token"})
	s.run("reset-risk", "--session", "s")
	s.settle()
	same := s.replay()
	equal(t, "under the same policy", fmt.Sprint(same.Summary.Compared, same.changes()), "5")
	equal(t, "under a file with no auth in it", s.replay(s.candidate("profiles: {default: {pii: {action: block}}}")).changes(), "s 1 sanitize>block [decision]")
}

func TestReplayAsksTheLLMOnlyWhenToldTo(t *testing.T) {
	s := newSite(t)
	llm := s.useLLM("1m")
	s.start("a")
	s.send(sayCarefully("s", "A quick teapot."))
	s.settle()
	asked := llm.asked.String()
	candidate := s.candidate("profiles: {default: {injection: {llm: false}, context: {llm: false}}, careful: {pii: {llm: true}}}")
	equal(t, "without the LLM", s.replay(candidate).changes(), "s 1 sanitize>allow [decision rules masking]")
	equal(t, "what it was asked", llm.asked.String(), asked)
	equal(t, "with the LLM", s.replay(candidate, "--llm").changes(), "")
}

func TestReplayOfAFileNeedsNoServerAndNamesItsBaseline(t *testing.T) {
	t.Parallel()
	s, dir := newShell(t), t.TempDir()
	const blocking = "profiles: {default: {pii: {action: block}}}"
	text := "\ufeff" + say("a", "你好") + "\r\n\r\nnot json\r\n" + conversation("b", object{"role": "user", "content": "Hi."}, object{"role": "user", "content": "电话13905718264"})
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	candidate, file := s.candidate(blocking), writeFile(t, dir, "utf8.jsonl", text)
	for _, name := range []string{file, writeFile(t, dir, "utf16.jsonl", string(wide))} {
		got := s.replay(candidate, name)
		equal(t, name, fmt.Sprint(got.changes(), got.Differences[0].Line, got.Summary.Compared, " ", got.Summary.Baseline), "b 2 sanitize>block [decision]4 4 built-in defaults")
	}
	contains(t, "standard input", s.pipe(text, "replay", candidate, "-"), `"different":1`)
	contains(t, "a candidate from a pipe", s.pipe(blocking, "replay", "--config=/dev/stdin", file), `"different":1`)
	inForce := writeFile(t, dir, "weir.yaml", blocking)
	for _, got := range []replayResult{s.replay(candidate, file, "--baseline", inForce, "--exit-code"), s.with("WEIR_CONFIG="+inForce).replay(candidate, file)} {
		equal(t, "against the config in force", got.Summary.Baseline+got.changes(), inForce)
	}
	contains(t, "a bad line among good ones", s.replay(candidate, file).raw, `"rejected":1,"first_reject":"line 3: malformed_json"`)
	contains(t, "no events", s.refused("replay", candidate, writeFile(t, dir, "list.json", "["+say("a", "Hi.")+"]")), "line 1: not_object")
	contains(t, "a bad candidate", s.refused("replay", s.candidate("profiles: {default: {pii: {acton: block}}}"), file), "pii.acton")
	contains(t, "a missing candidate", s.refused("replay", "--config=missing.yaml", "--baseline", inForce, file), "missing.yaml")
	contains(t, "a range of a file", s.refused("replay", candidate, file, "--since=1h"), "--since")
	contains(t, "an empty range", s.refused("replay", candidate, "--since=1h", "--until=2h"), "before --until")
	contains(t, "no servers", s.refused("replay", candidate), "WEIR_KAFKA_BROKERS", "name it")
}
