package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

func shippedFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(checkout, path))
	check(t, err)
	return string(text)
}

type alertRule struct {
	Alert, Expr string
	Annotations map[string]string
}

func alertRules(t *testing.T) []alertRule {
	t.Helper()
	var file struct{ Groups []struct{ Rules []alertRule } }
	check(t, yaml.Load([]byte(shippedFile(t, "deploy/prometheus/alerts.yml")), &file))
	return file.Groups[0].Rules
}

// dashboardQueries returns each query beside its legend.
func dashboardQueries(t *testing.T) (queries [][2]string) {
	t.Helper()
	for _, panel := range decode[object](t, shippedFile(t, "deploy/grafana/weir.json"))["panels"].([]any) {
		for _, target := range panel.(object)["targets"].([]any) {
			queries = append(queries, [2]string{target.(object)["expr"].(string), target.(object)["legendFormat"].(string)})
		}
	}
	return queries
}

var (
	promSelector = regexp.MustCompile(`\b([a-z_]\w*)(\s*\(|\{[^}]*\})?`)
	promLabel    = regexp.MustCompile(`(\w+)(=~|!=|=)"([^"]*)"`)
	promGrouping = regexp.MustCompile(`\b(?:by|on) \(([^)]*)\)`)
	promLegend   = regexp.MustCompile(`\{\{ ?(?:\$labels\.)?(\w+) ?\}\}`)
	promOther    = regexp.MustCompile(`\[[^]]*\]|\("\w+",`) // ranges, and the name that count_values is given
)

// unknownNames returns what a query and its legend name that a scrape does not have: metrics, labels, and values
// that a label must equal.
func unknownNames(scrape, query, legend string) (unknown []string) {
	var used []string
	for _, match := range slices.Concat(promGrouping.FindAllStringSubmatch(query, -1), promLegend.FindAllStringSubmatch(legend, -1)) {
		used = append(used, strings.Split(match[1], ", ")...)
	}
	have := "job= instance="
	for _, match := range promSelector.FindAllStringSubmatch(promOther.ReplaceAllString(promGrouping.ReplaceAllString(query, "("), ","), -1) {
		name, rest := match[1], strings.TrimSpace(match[2])
		if rest == "(" || slices.Contains([]string{"and", "or", "unless", "offset", "up"}, name) { // Prometheus makes up itself
			continue
		}
		series := strings.Join(regexp.MustCompile(`(?m)^`+name+`[{ ].*`).FindAllString(scrape, -1), "\n")
		if have += series; series == "" {
			unknown = append(unknown, name)
		}
		for _, label := range promLabel.FindAllStringSubmatch(rest, -1) {
			if used = append(used, label[1]); label[1] != "job" && label[2] == "=" && !strings.Contains(series, label[0]) {
				unknown = append(unknown, label[0])
			}
		}
	}
	for _, label := range used {
		if !regexp.MustCompile(`\b` + label + `=`).MatchString(have) {
			unknown = append(unknown, label)
		}
	}
	return unknown
}

func TestAlertsAndDashboardNameOnlyWhatAnInstanceExports(t *testing.T) {
	s := newSite(t)
	s.useLLM("1ms")
	a := s.start("a")
	s.produce(0, say("split", "One."), sayCarefully("held", "A slow teapot."))
	s.produce(1, say("split", "Two."))
	a.awaitMetric(`weir_findings_total{rule="limit.split_session"}`)
	a.awaitMetric(`weir_fallbacks_total{fallback="pii_check_failed"}`)
	s.restore(a, object{"session_id": "split", "text": "One."})
	a.awaitMetric(`weir_events_total{decision="block"}`)
	_, scrape := a.get("/metrics")
	equal(t, "a query with mistakes", strings.Join(unknownNames(scrape, `sum by (rul) (rate(weir_events_total{decision="blok"}[5m])) / rate(weir_event[1m])`, "{{stage}}"), " "),
		`decision="blok" weir_event rul stage`)

	queries := dashboardQueries(t)
	for _, rule := range alertRules(t) {
		queries = append(queries, [2]string{rule.Expr, rule.Annotations["summary"]})
	}
	for _, match := range regexp.MustCompile(`label_values\((\w+)`).FindAllStringSubmatch(shippedFile(t, "deploy/grafana/weir.json"), -1) {
		queries = append(queries, [2]string{match[1]})
	}
	for _, query := range queries {
		equal(t, "unknown names in "+query[0], strings.Join(unknownNames(scrape, query[0], query[1]), " "), "")
	}
	for _, match := range regexp.MustCompile(`(?m)^# TYPE (weir_\w+)`).FindAllStringSubmatch(scrape, -1) {
		equal(t, "whether docs/operations.md lists "+match[1], strings.Contains(shippedFile(t, "docs/operations.md"), "`"+match[1]+"`"), true)
	}
}

func TestEveryAlertHasARunbookSectionAndATest(t *testing.T) {
	runbook, tests := shippedFile(t, "docs/runbook.md"), shippedFile(t, "deploy/prometheus/alerts_test.yml")
	for _, rule := range alertRules(t) {
		equal(t, "the link of "+rule.Alert, rule.Annotations["runbook"], "docs/runbook.md#"+strings.ToLower(rule.Alert))
		contains(t, "the runbook", runbook, "\n### "+rule.Alert+"\n")
		contains(t, "the rules' tests", tests, "alertname: "+rule.Alert+"\n", "alertname: "+rule.Alert+"}") // firing, and quiet
	}
	equal(t, "sections", strings.Count(runbook, "\n### Weir"), len(alertRules(t)))
}
