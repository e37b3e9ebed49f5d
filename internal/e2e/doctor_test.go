package e2e

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"
)

// doctor returns a line for each diagnosis, as "status check: detail FIX fix". It checks what holds for every run.
func (s shell) doctor(args ...string) string {
	s.t.Helper()
	p := s.spawn(nil, append([]string{"doctor", "--timeout=30s"}, args...)...)
	code, failed, lines := p.wait(), 0, ""
	for line := range strings.Lines(p.stdout.String()) {
		d := decode[map[string]string](s.t, line)
		if lines += fmt.Sprintf("%s %s: %s FIX %s\n", d["status"], d["check"], strings.ReplaceAll(d["detail"], "\n", " "), d["fix"]); d["status"] == "fail" {
			failed = 1
		}
		equal(s.t, "whether this has a fix: "+line, d["fix"] != "", d["status"] == "fail" || d["status"] == "warn")
	}
	equal(s.t, "the exit code of doctor", code, failed)
	for _, pair := range s.env {
		if name, value, _ := strings.Cut(pair, "="); value != "" && regexp.MustCompile(`^WEIR_.*(KEY|TOKEN|PASSWORD)$`).MatchString(name) {
			lacks(s.t, "the output", lines+p.stderr.String(), value)
		} else if u, err := url.Parse(value); err == nil && strings.HasPrefix(name, "WEIR_") {
			if password, set := u.User.Password(); set {
				lacks(s.t, "the output", lines+p.stderr.String(), password)
			}
		}
	}
	return lines
}

// diagnosed checks that each pattern matches from the start of a line.
func diagnosed(t *testing.T, lines string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(lines) {
			t.Fatalf("no line matches %q:\n%s", pattern, lines)
		}
	}
}

func (s *site) doctorTopic(name string, partitions int32, replicas int16, pairs ...string) {
	s.t.Helper()
	settings := map[string]*string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		settings[key] = &value
	}
	_, err := s.admin.CreateTopic(s.ctx(), partitions, replicas, settings, name)
	check(s.t, err)
}

func (s *site) execPostgres(statements string) {
	s.t.Helper()
	conn := s.connectPostgres()
	defer func() { _ = conn.Close(s.ctx()) }()
	_, err := conn.Exec(s.ctx(), statements)
	check(s.t, err)
}

func TestDoctorChangesNothingAndPassesAHealthyInstallation(t *testing.T) {
	s := newSite(t)
	s.useOwnKafka(nil)
	before := s.everything()
	fresh := s.doctor()
	diagnosed(t, fresh, "warn kafka.topics: .* does not exist yet.*FIX processor migrate", "warn postgres.schema", "warn clickhouse.schema")
	lacks(t, "before the first start", fresh, "fail ", "not checked")
	equal(t, "the servers", s.everything(), before)
	equal(t, "with --strict", s.spawn(nil, "doctor", "--strict").wait(), 1)

	a := s.start("a")
	s.send(generate(20)...)
	s.awaitLoaded()
	before = s.everything()
	lacks(t, "in use", "\n"+s.with("WEIR_INSTANCE_ID=a").doctor("--strict"), "\nwarn ", "\nfail ", "\nskip ")
	equal(t, "the servers", s.everything(), before)
	s.send(say("after", "Hello."))
	s.expectInOrder("after", "Hello.")
	lacks(t, "the log of the instance with the same ID", a.stderr.String(), "paused")
}

func TestDoctorPassesTheSharedBroker(t *testing.T) {
	s := newSite(t)
	s.start("a")
	s.send(say("s", "Hello."))
	s.awaitLoaded()
	lacks(t, "in use", "\n"+s.doctor(), "\nwarn ", "\nfail ", "\nskip ")
}

func TestDoctorGoesOnPastServersThatHangOrAreMissing(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	diagnosed(t, s.doctor(), "fail keys.master", "warn keys.api", "fail kafka.connection: WEIR_KAFKA_BROKERS", "fail postgres.connection", "fail clickhouse.connection")
	diagnosed(t, s.doctor(s.candidate("retention: soon\ncache: 1")), "fail config: .*retention.*cache|fail config: .*cache.*retention")
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { _ = mute.Close() }()
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	defer refusing.Close()
	addr, key := mute.Addr().String(), strings.Repeat("ab", 20)
	got := s.with("WEIR_KAFKA_BROKERS="+addr, "WEIR_POSTGRES_URL=postgres://weir:"+rand.Text()+"@"+addr+"/weir", "WEIR_CLICKHOUSE_URL=clickhouse://weir:"+rand.Text()+"@"+addr,
		"WEIR_KEY="+key, "WEIR_API_TOKEN="+key, "WEIR_LLM_URL="+refusing.URL, "WEIR_LLM_MODEL=m", "WEIR_LLM_KEY="+rand.Text(),
		"WEIR_AUTH_JWKS="+refusing.URL, "WEIR_AUTH_ALGORITHMS=RS256").doctor("--timeout=500ms")
	diagnosed(t, got, "fail kafka.connection", "fail postgres.connection", "fail clickhouse.connection", "fail llm: .*401", "fail keys.jwks",
		"warn keys.master: .*not random", "fail keys.api: .*master key", "skip kafka", "skip postgres", "skip clickhouse")
}

func TestDoctorFindsBadTopics(t *testing.T) {
	s := newSite(t)
	s.configure(securityConfig)
	s.doctorTopic(s.events, 2, 1, "message.timestamp.type=CreateTime", "max.message.bytes=500000", "retention.ms=36000000", "retention.bytes=1000000000")
	s.doctorTopic(s.context, 2, 1, "max.message.bytes=100000", "cleanup.policy=compact", "min.insync.replicas=2")
	s.doctorTopic(s.audit, 2, 1, "max.message.bytes=50000", "retention.ms=-1", "unclean.leader.election.enable=true")
	s.securityProduce(0, "", time.Now().Add(-6*time.Hour), say("s", "One."))
	s.produce(1, say("s", "Two."))
	diagnosed(t, s.doctor(),
		"fail kafka.timestamps: .*FIX kafka-configs.sh .*"+s.events+" --add-config message.timestamp.type=LogAppendTime",
		"warn kafka.record_size: "+s.events+".*max.message.bytes=2101248", "fail kafka.record_size: "+s.context, "fail kafka.record_size: "+s.audit,
		"fail kafka.retention: "+s.context+".*cleanup.policy=delete", "warn kafka.retention: "+s.audit+".*for ever", "warn kafka.retention: .*retention.bytes=-1",
		"fail kafka.replicas: "+s.context+" needs 2", "warn kafka.replicas: .*unclean", "warn kafka.partitions: .*--partitions 4",
		"fail kafka.partitions: 1 of 1 .*murmur2", "fail kafka.lag: group "+s.group+" is 6h")
	diagnosed(t, s.with("WEIR_CONFIG=", "WEIR_RETENTION=1h").doctor(), "warn kafka.timestamps", "warn kafka.retention: "+s.events+".*longer than retention")
}

func TestDoctorFindsIdleInstancesAndDroppedEvents(t *testing.T) {
	s := newSite(t)
	s.set("WEIR_KAFKA_PARTITIONS=1")
	a, b := s.start("a"), s.start("b")
	s.send(say("s", "Hello."))
	s.settle()
	diagnosed(t, s.doctor(), "warn kafka.partitions: 2 instances share 1 partitions")
	a.stop()
	b.stop()
	s.send(say("s", "One."), say("s", "Two."), say("s", "Three."))
	_, err := s.admin.DeleteRecords(s.ctx(), s.ends(s.events).Offsets())
	check(t, err)
	diagnosed(t, s.doctor(), "fail kafka.lag: .*dropped up to 3 records")
}

func TestDoctorFindsMissingKafkaPermissionsAndReplicas(t *testing.T) {
	s := newSite(t)
	allow := func(resource kmsg.ACLResourceType, name string, operation kadm.ACLOperation) kfake.ACL {
		return kfake.ACL{Resource: resource, Name: name, Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: operation, Allow: true}
	}
	password := rand.Text()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.EnableSASL(), kfake.EnableACLs(), kfake.Superuser("PLAIN", "test", "test"),
		kfake.User("PLAIN", "weir", password, allow(kmsg.ACLResourceTypeTopic, s.events, kadm.OpRead), allow(kmsg.ACLResourceTypeTopic, s.audit, kadm.OpDescribe),
			allow(kmsg.ACLResourceTypeGroup, s.group, kadm.OpDescribe), allow(kmsg.ACLResourceTypeTransactionalId, s.group+"-a", kadm.OpDescribe)))
	check(t, err)
	t.Cleanup(cluster.Close)
	s.useKafka(cluster.ListenAddrs()[0], kgo.SASL(plain.Auth{User: "test", Pass: "test"}.AsMechanism()))
	s.doctorTopic(s.events, partitions, 1)
	s.doctorTopic(s.context, partitions, 3, "min.insync.replicas=1")
	s.rewind() // this broker checks a heartbeat's permission only in a group that exists
	s.set("WEIR_KAFKA_SASL_MECHANISM=PLAIN", "WEIR_KAFKA_SASL_USERNAME=weir", "WEIR_KAFKA_SASL_PASSWORD="+password, "WEIR_INSTANCE_ID=a")
	const acls = ".*FIX kafka-acls.sh .* --allow-principal User:weir --operation "
	diagnosed(t, s.doctor(), "fail kafka.topics: "+acls+"WRITE --topic "+s.events, "warn kafka.topics: "+acls+"DESCRIBECONFIGS --topic "+s.events,
		"fail kafka.topics: no permission to see "+s.context, "fail kafka.topics: "+acls+"CREATE --topic "+s.audit,
		"fail kafka.groups: "+acls+"READ --group "+s.group+"$", "fail kafka.groups: "+acls+"READ --group "+s.group+"-audit",
		"fail kafka.transactions: "+acls+"WRITE --transactional-id", "warn kafka.replicas: "+s.events+" has 1 replicas on 3 brokers")
	diagnosed(t, s.with("WEIR_KAFKA_SASL_PASSWORD="+rand.Text()).doctor("--timeout=3s"), "fail kafka.connection: .*kafka.sasl")
	s.set("WEIR_KAFKA_SASL_USERNAME=test", "WEIR_KAFKA_SASL_PASSWORD=", "WEIR_KAFKA_REPLICAS=5")
	diagnosed(t, s.doctor(s.candidate("kafka: {sasl: {password: test}}")), "warn kafka.replicas: "+s.context+".*min.insync.replicas=2", "fail kafka.topics: .*kafka.replicas to 3")
}

func TestDoctorFindsBadDatabasesAndKeys(t *testing.T) {
	s := newFragileSite(t)
	a := s.start("a")
	s.send(generate(6)...)
	s.awaitLoaded()
	a.stop()
	edited := func(name, raw string, edit func(*url.URL)) shell {
		u, err := url.Parse(raw)
		check(t, err)
		edit(u)
		return s.with(name + "=" + u.String())
	}
	postgres := func(edit func(*url.URL)) shell { return edited("WEIR_POSTGRES_URL", s.postgresURL, edit) }
	clickhouse := func(edit func(*url.URL)) shell { return edited("WEIR_CLICKHOUSE_URL", s.clickhouseURL, edit) }
	stranger, elsewhere := func(u *url.URL) { u.User = url.UserPassword("stranger", rand.Text()) }, func(u *url.URL) { u.Path = "/missing" }
	diagnosed(t, postgres(stranger).doctor()+postgres(elsewhere).doctor(), "fail postgres.connection: .*FIX correct the user", "fail postgres.connection: .*FIX create the database")
	diagnosed(t, clickhouse(stranger).doctor()+clickhouse(elsewhere).doctor(), "fail clickhouse.connection: .*FIX correct the user", "fail clickhouse.connection: .*FIX create the database")
	diagnosed(t, clickhouse(func(u *url.URL) { u.RawQuery = "readonly=2" }).doctor(), "fail clickhouse.privileges: .*FIX GRANT INSERT, ALTER DELETE ON")

	// The fix is all that a role needs.
	password := rand.Text()
	s.execPostgres(`CREATE ROLE limited LOGIN PASSWORD '` + password + `'`)
	limited := postgres(func(u *url.URL) { u.User = url.UserPassword("limited", password) })
	got := limited.doctor()
	diagnosed(t, got, "fail postgres.privileges: .*GRANT DELETE, INSERT, SELECT ON session_log TO limited")
	s.execPostgres(regexp.MustCompile(`postgres.privileges: .* FIX (GRANT .*)`).FindStringSubmatch(got)[1])
	diagnosed(t, limited.doctor(), "ok postgres.privileges")
	a = limited.start("a")
	s.send(say("granted", "I'm allergic to peanuts."), say("other", "Hello."))
	s.expectInOrder("granted", "I'm allergic to peanuts.")
	limited.run("erase", "--session", "other", "--yes")
	a.stop()

	newKey := rand.Text() + rand.Text()
	diagnosed(t, s.with("WEIR_KEY="+newKey).doctor(), "fail keys.stored: no configured key")
	rotating := s.with("WEIR_KEY="+newKey, "WEIR_FALLBACK_KEY="+s.stack.Key)
	a = rotating.start("a")
	s.send(say("newer", "Hello."))
	s.settle()
	a.stop()
	diagnosed(t, s.doctor()+rotating.doctor(), "fail keys.stored: 1 of .*rotate-key", "warn keys.stored: .*still under.*rotate-key")
	rotating.run("rotate-key")
	diagnosed(t, rotating.doctor(), "warn keys.stored: no stored key .* needs")
	s.set("WEIR_KEY=" + newKey)

	s.execPostgres(`ALTER SYSTEM SET fsync = off`)
	s.execPostgres(`SELECT pg_reload_conf(); ALTER TABLE bans SET UNLOGGED; DELETE FROM session_log WHERE session = (SELECT key FROM session_heads WHERE session_id = 'newer')`)
	eventually(t, "the reload", func() bool { return s.postgres(`SHOW fsync`) == "off" })
	diagnosed(t, postgres(func(u *url.URL) { u.RawQuery += "&default_transaction_read_only=on" }).doctor(), "ok keys.stored",
		"fail postgres.durability: fsync", "fail postgres.durability: bans", "fail postgres.privileges: .*read-only", "fail postgres.state: 1 sessions .*processor recover")
	diagnosed(t, postgres(func(u *url.URL) { u.Path = "/postgres" }).doctor(), "fail postgres.state: Postgres is empty")
	s.execPostgres(`INSERT INTO weir_migrations VALUES (99)`)
	diagnosed(t, s.doctor(), "fail postgres.schema: .*version 99")
}
