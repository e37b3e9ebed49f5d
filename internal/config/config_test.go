package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"weir/internal/pipeline"
)

type env = map[string]string

func load(t *testing.T, yaml string, variables env) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "weir.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, func(name string) string { return variables[name] }, nil)
}

func accepted(t *testing.T, yaml string, variables env) *Config {
	t.Helper()
	c, err := load(t, yaml, variables)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// refused returns the complaint about a config, which must have each of the parts.
func refused(t *testing.T, yaml string, variables env, parts ...string) string {
	t.Helper()
	_, err := load(t, yaml, variables)
	if err == nil {
		t.Errorf("accepted: %s %v", yaml, variables)
		return ""
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the complaint lacks %q: %v", part, err)
		}
	}
	return err.Error()
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestEmptyConfigGivesTheContractsDefaults(t *testing.T) {
	for _, yaml := range []string{"", "# nothing\n", "---\n", "\ufeffkafka:\r\nprofiles:\r\n"} {
		c := accepted(t, yaml, nil)
		topics := c.Kafka.Topics
		equal(t, "topics", []string{topics.Events, topics.Context, topics.Audit}, []string{"chat.events", "chat.context", "chat.audit"})
		equal(t, "budget", c.Policy.Profiles["default"].Context.Budget, 8000)
		equal(t, "missing", c.Missing(NeedKey, NeedKafka), []string{"WEIR_KEY", "WEIR_KAFKA_BROKERS"})
	}
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	mistakes := []string{
		"line 3: kafka.brokerz is not a setting", "brokers", `line 4: kafka.event_retention is "3 days"`, "kafka.partitions is 0",
		"kafka.tls: cert and key go together", `log_level is "loud"`, "line 7: log_level is set twice", `WEIR_CACHE_MB is "lots"`,
		`line 10: profiles.default.context.budget is "8,000"`, `profiles.support.pii.action is "shred"`, "profiles.support.pii.llm is true: set llm.url",
	}
	refused(t, `log_level: loud
kafka:
  brokerz: [a]
  event_retention: 3 days
  partitions: 0
  tls: {cert: client.pem}
log_level: loud
profiles:
  default:
    context: {budget: "8,000"}
  support:
    pii: {action: shred, llm: true}
`, env{"WEIR_CACHE_MB": "lots"}, mistakes...)
}

func TestNothingInAFileIsIgnored(t *testing.T) {
	refused(t, "cache_mb: 1\n---\ncache_mb: 2\n", nil, "second YAML document")
	refused(t, "kafka: [a]", nil, "must be a mapping")
	refused(t, "kafka: {brokers: {a: 9092}}", nil, "kafka.brokers")
	refused(t, "profiles: {default: {pii: {patterns: [{typo: A}]}}}", nil, "patterns[0].typo is not a setting")
	refused(t, "cache_mb: '#1'", nil, "cache_mb")
	refused(t, "", env{"WEIR_KAFKA_TLS_ENABLED": "maybe"}, "true or false")
	refused(t, "kafka: {sasl: {password: hunter2}}", nil, "sasl.mechanism")
}

func TestEnvironmentOverridesTheFile(t *testing.T) {
	c := accepted(t, "kafka: {brokers: [file:9092], group: file, partitions: 3}\ntiers: {free-plan: {budget: 500}}\nprofiles: {support: }", env{
		"WEIR_KAFKA_BROKERS": "a:9092, b:9092", "WEIR_KAFKA_GROUP": "007", "WEIR_KAFKA_PARTITIONS": "", "WEIR_KAFKA_EVENT_RETENTION": "2h",
		"WEIR_KAFKA_TLS_ENABLED": "true", "WEIR_API_TOKEN": "a: token # with [YAML] in it\n", "WEIR_TIERS_FREE_PLAN_BUDGET": "600",
		"WEIR_PROFILES_DEFAULT_CONTEXT_BUDGET": "2000", "WEIR_PROFILES_SUPPORT_PII_TAGGER": "false",
	})
	equal(t, "a list", c.Kafka.Brokers, []string{"a:9092", "b:9092"})
	equal(t, "a text", c.Kafka.Group, "007")
	equal(t, "an empty variable", c.Kafka.Partitions, 3)
	equal(t, "a duration", c.Kafka.EventRetention, 2*time.Hour)
	equal(t, "TLS", c.Kafka.TLS != nil, true)
	equal(t, "a secret", c.API.Token, "a: token # with [YAML] in it")
	equal(t, "a tier", c.Policy.Tiers["free-plan"].Budget, 600)
	support := c.Policy.Profiles["support"]
	equal(t, "a profile", []any{support.Context.Budget, support.PII.Tagger}, []any{2000, false})
}

func TestProfilesStartFromTheDefaultAndLeaveItAlone(t *testing.T) {
	profiles := accepted(t, `profiles:
  billing: &billing
    context: {strategy: adaptive}
    pii: {actions: {CREDIT_CARD: block}}
    output: {canaries: [billing-canary]}
  default:
    context: {budget: 3000}
    pii: {actions: {EMAIL_ADDRESS: hash}}
    output: {canaries: [default-canary]}
  refunds: {<<: *billing, format: anthropic}
  support:
`, nil).Policy.Profiles
	base, billing := profiles["default"], profiles["billing"]
	equal(t, "an empty profile", profiles["support"], base)
	equal(t, "the context", []any{billing.Context.Budget, billing.Context.Strategy, base.Context.Strategy}, []any{3000, "adaptive", "default"})
	equal(t, "a map adds", billing.PII.Actions, map[string]pipeline.Action{"EMAIL_ADDRESS": "hash", "CREDIT_CARD": "block"})
	equal(t, "the default's map", base.PII.Actions, map[string]pipeline.Action{"EMAIL_ADDRESS": "hash"})
	equal(t, "a list replaces", billing.Output.Canaries, []string{"billing-canary"})
	billing.Format = "anthropic"
	equal(t, "a merged profile", profiles["refunds"], billing)
}

func TestUnsafeStageOrderIsRefused(t *testing.T) {
	stages := func(list string) string { return "profiles: {p: {stages: [" + list + "]}}" }
	for _, list := range []string{"context, pii", "pii, constraints, injection, context", "pii, tools, output", "pii, context, constraints"} {
		refused(t, stages(list), nil, "profiles.p.stages", "unsafe")
	}
	for _, list := range []string{"", "pii, pii", "pii, spelling"} {
		refused(t, stages(list), nil, "profiles.p.stages")
	}
	for _, list := range []string{"pii", "injection, pii, context", "output, pii, constraints, tools, context"} {
		accepted(t, stages(list), nil)
	}
}

func TestPolicyVersionFollowsThePolicyAlone(t *testing.T) {
	version := func(yaml string) string { return accepted(t, yaml, nil).Pipeline.Version }
	equal(t, "other settings", version("log_level: debug"), version(""))
	equal(t, "another budget", version("profiles: {default: {context: {budget: 900}}}") == version(""), false)
}

func TestSecretsAreNeverQuoted(t *testing.T) {
	const secret = "hunter2"
	for _, yaml := range []string{
		"key: hunter2", "api: {token: hunter2}", "key: [hunter2]", "key: {hunter2}", "api: hunter2", "kye: hunter2", "key: hunter2\nkey: hunter2",
		"kafka: {sasl: {mechanism: GSSAPI, username: u, password: hunter2}}", "llm: {key: hunter2 x}", "llm: {url: 'ftp://u:hunter2@host/?key=hunter2'}",
		"key: *hunter2", `key: "hunter2`, "key: @hunter2", "key: !hunter2!x", "key: !hunter2", "key: &hunter2", "key: hunter2: x", "api:\n  token:hunter2", "api: {token:hunter2}",
		"kafka: {tls: {cert: hunter, key: \"-----BEGIN PRIVATE KEY-----\\nhunter2\"}}",
	} {
		if complaint := refused(t, yaml, nil); strings.Contains(complaint, secret) {
			t.Errorf("%s: %s", yaml, complaint)
		}
	}
	variables := env{"WEIR_KEY": secret, "WEIR_API_TOKEN": secret, "WEIR_KAFKA_TLS_CERT": "config.go", "WEIR_KAFKA_TLS_KEY": "-----BEGIN PRIVATE KEY-----\n" + secret}
	if complaint := refused(t, "", variables, "WEIR_KEY", "WEIR_API_TOKEN", "kafka.tls"); strings.Contains(complaint, secret) {
		t.Error(complaint)
	}
}
