package pipeline

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"weir/internal/session"
	"weir/internal/wire"
)

var newFixture = flag.String("fixture", "", "write this release's rows and records to testdata/stored/NAME.*")

func encodeRows(rows []*session.Row) (stored []byte) {
	for _, row := range rows {
		stored = wire.Append(stored, row)
	}
	return stored
}

// replay folds stored rows into a new session, and renders the record of each.
func replay(t testing.TB, stored []byte) (s *Session, records string) {
	s = &Session{ID: session.ID{Session: "s"}}
	for rest := string(stored); rest != ""; {
		row := new(session.Row)
		var err error
		if rest, err = wire.Read(rest, row); err != nil {
			t.Fatal(err)
		}
		s.Fold(row)
		records += string(AppendRecord(nil, s, row, noPosition)) + "\n"
	}
	return s, records
}

func refolded(t testing.TB, rows []*session.Row) *Session {
	s, _ := replay(t, encodeRows(rows))
	return s
}

// eventfulChat has rows of every decision, and a compaction.
func eventfulChat(t *testing.T) *chat {
	c := newChat(t, func(p *Profile) { p.Context.Budget = 300 })
	c.say("system", "Be brief.")
	const first = `{"event_id":"e1","user_id":"u1","role":"user","content":"I'm allergic to sesame. I am at ` + anEmail + `"}`
	c.send(first)
	c.send(first).is(session.Duplicate)
	c.user("我的卡号是 5821, and my password is Tr0ub4dor&3")
	c.tool("crm", `{"card":`+aCard+`,"note":"`+anAttack+`"}`)
	c.user(anAttack).is(session.Block)
	c.send(`{"role":"tool","tool_call_id":"none","content":"x"}`).is(session.Reject)
	c.send(`{"control":"stage","stage":"pay"}`)
	for range 3 {
		c.assistant(englishFiller(300))
		c.user(chineseFiller(100))
	}
	c.assistant("What's your surname?")
	return c
}

func TestFoldingStoredRowsRendersTheSameRecords(t *testing.T) {
	c := eventfulChat(t)
	stored := encodeRows(c.rows)
	s, records := replay(t, stored)
	same(t, records, strings.Join(c.records, "\n")+"\n")
	same(t, s.Window.Epoch > 0, true)
	lacks(t, string(stored), "Tr0ub4dor")
	restarted := *c
	restarted.s = s
	same(t, restarted.user("Adeyemi").record, c.user("Adeyemi").record)
	if name := "testdata/stored/" + *newFixture; *newFixture != "" {
		same(t, os.WriteFile(name+".rows", stored, 0o644), nil)
		same(t, os.WriteFile(name+".jsonl", []byte(records), 0o644), nil)
	}
}

// A fixture stands for rows in users' databases, so its rows are never written again. A release that stores more
// adds another, with -fixture NAME.
func TestRowsOfEveryEarlierReleaseAreStillRead(t *testing.T) {
	for _, name := range []string{"v1"} {
		stored, err := os.ReadFile("testdata/stored/" + name + ".rows")
		want, err2 := os.ReadFile("testdata/stored/" + name + ".jsonl")
		if err != nil || err2 != nil {
			t.Fatal(err, err2)
		}
		c := newChat(t)
		var records string
		c.s, records = replay(t, stored)
		same(t, records, string(want))
		c.restores("[EMAIL_ADDRESS_1] [CREDIT_CARD_1] [CREDIT_CARD_2] Tr0ub4dor&3", anEmail+" 5821 ****1881 [PASSWORD]")
		c.user("Adeyemi").reads("[PERSON_1]")
	}
}

// fillFields gives every field below v a value of its own.
func fillFields(v reflect.Value, n *int) {
	*n++
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fillFields(v.Field(i), n)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fillFields(v.Index(0), n)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillFields(v.Elem(), n)
	case reflect.String:
		v.SetString(strings.Repeat("x", *n))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(*n).Convert(v.Type()))
	}
}

func TestEveryFieldOfARowIsStored(t *testing.T) {
	var row, read session.Row
	fillFields(reflect.ValueOf(&row).Elem(), new(int))
	if _, err := wire.Read(string(wire.Append(nil, &row)), &read); err != nil || !reflect.DeepEqual(row, read) {
		t.Errorf("%v\n got %+v\nwant %+v", err, read, row)
	}
}
