package e2e

import (
	"net/http"
	"testing"

	"weir/internal/devstack"
)

func TestClickHouseOutageDelaysOnlyAuditRows(t *testing.T) {
	s := newFragileSite(t)
	check(t, s.stack.Kill(devstack.ClickHouse))
	a := s.start("a")
	s.produce(0, say("s", "One."))
	s.expectInOrder("s", "One.")
	check(t, s.stack.Restart(s.ctx(), devstack.ClickHouse))
	s.expectCounts(1, 1)

	check(t, s.stack.Kill(devstack.ClickHouse))
	s.produce(0, say("s", "Two."))
	s.expectInOrder("s", "One.", "Two.")
	a.awaitMetric("weir_audit_load_failures_total")
	a.awaitReadiness(http.StatusOK)
	a.stop() // with a row fetched and not loaded
	s.start("a")
	check(t, s.stack.Restart(s.ctx(), devstack.ClickHouse))
	s.expectCounts(2, 2)
}

func TestPostgresOutagePausesAndResumes(t *testing.T) {
	s := newFragileSite(t)
	check(t, s.stack.Kill(devstack.Postgres))
	a := s.launch("a")
	a.awaitLog("waiting for a server")
	check(t, s.stack.Restart(s.ctx(), devstack.Postgres))
	a.awaitReadiness(http.StatusOK)
	s.produce(0, say("s", "One."))
	s.settle()

	check(t, s.stack.Kill(devstack.Postgres))
	s.produce(0, say("s", "Two."), say("s", "Three."))
	a.awaitMetric("weir_batch_retries_total")
	a.awaitReadiness(http.StatusServiceUnavailable)
	status, _ := a.get("/healthz")
	equal(t, "/healthz", status, http.StatusOK)
	equal(t, "records while no row can be saved", len(s.published()["s"]), 1)

	check(t, s.stack.Restart(s.ctx(), devstack.Postgres))
	s.expectInOrder("s", "One.", "Two.", "Three.")
	s.expectCounts(3, 3)
	a.awaitReadiness(http.StatusOK)
}

func TestBrokerOutagePausesAndResumes(t *testing.T) {
	s := newFragileSite(t)
	a := s.start("a")
	s.produce(0, say("s", "One."))
	s.settle()

	release := s.stallWrites()
	s.produce(0, say("s", "Two."))
	s.awaitStalled("a")
	check(t, s.stack.Kill(devstack.Broker))
	release()
	a.awaitReadiness(http.StatusServiceUnavailable)

	check(t, s.stack.Restart(s.ctx(), devstack.Broker))
	s.send(say("other", "Hello."))
	s.produce(0, say("s", "Three."))
	s.expectInOrder("s", "One.", "Two.", "Three.")
	s.expectCounts(4, 4)
	a.awaitReadiness(http.StatusOK)
}

func TestSIGTERMDuringAnOutageExitsAndLosesNothing(t *testing.T) {
	s := newFragileSite(t)
	a := s.start("a")
	check(t, s.stack.Kill(devstack.Postgres))
	s.produce(0, say("s", "One."))
	a.awaitMetric("weir_batch_retries_total")
	check(t, s.stack.Kill(devstack.Broker))
	a.awaitReadiness(http.StatusServiceUnavailable)
	a.stop()

	check(t, s.stack.Restart(s.ctx(), devstack.Postgres))
	check(t, s.stack.Restart(s.ctx(), devstack.Broker))
	s.start("a")
	s.expectInOrder("s", "One.")
	s.expectCounts(1, 1)
}
