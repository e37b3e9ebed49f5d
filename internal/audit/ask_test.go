package audit

import (
	"testing"

	"weir/internal/devstack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func TestEveryQuestionRunsForOneTenant(t *testing.T) {
	_, url := stacktest.Databases(t, stacktest.Shared(t))
	db, err := Open(Options{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, q := range Questions {
		params := Params{"tenant": "it's", "since": "1h"}
		if q.Required != "" {
			params[q.Required] = "0123456789abcdef0123456789abcdef"
		}
		if err := db.Ask(t.Context(), q.Name, params, func([]string, []any) error { return nil }); err != nil {
			t.Errorf("%s: %v", q.Name, err)
		}
	}
}
