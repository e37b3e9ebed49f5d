package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
)

// An identity is a self-signed certificate for loopback, as files and in memory.
type identity struct {
	certFile, keyFile string
	pair              []tls.Certificate
	trust             *x509.CertPool
}

func newIdentity(t *testing.T) identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	dir := t.TempDir()
	id := identity{
		certFile: writeFile(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))),
		keyFile:  writeFile(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))),
		trust:    x509.NewCertPool(),
	}
	pair, err := tls.LoadX509KeyPair(id.certFile, id.keyFile)
	check(t, err)
	id.pair = []tls.Certificate{pair}
	id.trust.AddCert(pair.Leaf)
	return id
}

// useOwnKafka gives the site a broker of its own. The test's client connects with dial.
func (s *site) useOwnKafka(dial []kgo.Opt, opts ...kfake.Opt) {
	s.t.Helper()
	cluster, err := kfake.NewCluster(append(opts, kfake.NumBrokers(1))...)
	check(s.t, err)
	s.t.Cleanup(cluster.Close)
	s.useKafka(cluster.ListenAddrs()[0], dial...)
}

func (s *site) expectAnEventToGoThrough() {
	s.t.Helper()
	a := s.start("a")
	s.send(say("s", "Mail ana@example.com"))
	s.expectInOrder("s", "Mail [EMAIL_ADDRESS_1]")
	s.expectCounts(1, 1)
	a.stop()
}

func TestKafkaOverTLS(t *testing.T) {
	s, broker := newSite(t), newIdentity(t)
	s.useOwnKafka([]kgo.Opt{kgo.DialTLSConfig(&tls.Config{RootCAs: broker.trust})}, kfake.TLS(&tls.Config{Certificates: broker.pair}))
	contains(t, "with another authority", s.with("WEIR_KAFKA_TLS_CA="+newIdentity(t).certFile).refused("run"), "certificate")
	s.set("WEIR_KAFKA_TLS_CA=" + broker.certFile)
	s.expectAnEventToGoThrough()
}

func TestKafkaOverMutualTLS(t *testing.T) {
	s, broker, client := newSite(t), newIdentity(t), newIdentity(t)
	s.useOwnKafka([]kgo.Opt{kgo.DialTLSConfig(&tls.Config{RootCAs: broker.trust, Certificates: client.pair})},
		kfake.TLS(&tls.Config{Certificates: broker.pair, ClientCAs: client.trust, ClientAuth: tls.RequireAndVerifyClientCert}))
	s.set("WEIR_KAFKA_TLS_CA=" + broker.certFile)
	contains(t, "with no certificate of its own", s.refused("send", "--text", "Hello."), "Kafka")
	s.set("WEIR_KAFKA_TLS_CERT="+client.certFile, "WEIR_KAFKA_TLS_KEY="+client.keyFile)
	s.expectAnEventToGoThrough()
}

func TestKafkaWithSASL(t *testing.T) {
	t.Parallel()
	const password, mistyped = "pa$$: word=1,#", "mistyped-password"
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			s, broker := newSite(t), newIdentity(t)
			s.useOwnKafka([]kgo.Opt{kgo.DialTLSConfig(&tls.Config{RootCAs: broker.trust}), kgo.SASL(plain.Auth{User: "test", Pass: "test"}.AsMechanism())},
				kfake.TLS(&tls.Config{Certificates: broker.pair}), kfake.EnableSASL(), kfake.Superuser("PLAIN", "test", "test"), kfake.Superuser(mechanism, "weir", password))
			s.set("WEIR_KAFKA_TLS_CA="+broker.certFile, "WEIR_KAFKA_SASL_MECHANISM="+strings.ToLower(mechanism), "WEIR_KAFKA_SASL_USERNAME=weir")
			lacks(t, "the complaint", s.with("WEIR_KAFKA_SASL_PASSWORD="+mistyped).refused("send", "--text", "Hello."), mistyped)
			s.set("WEIR_KAFKA_SASL_PASSWORD=" + password)
			s.expectAnEventToGoThrough()
		})
	}
}

// behindTLS returns a server's URL through a proxy that speaks only TLS, once greet has let a connection in.
func behindTLS(t *testing.T, rawURL string, id identity, greet func(net.Conn) bool) *url.URL {
	t.Helper()
	u, err := url.Parse(rawURL)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	backend := u.Host
	relay := func(conn net.Conn) {
		defer func() { _ = conn.Close() }()
		client := tls.Server(conn, &tls.Config{Certificates: id.pair})
		if !greet(conn) || client.Handshake() != nil {
			return
		}
		server, err := net.Dial("tcp", backend)
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go relay(conn)
		}
	}()
	u.Host = listener.Addr().String()
	return u
}

// acceptSSLRequest answers the message with which a Postgres client asks for TLS.
func acceptSSLRequest(conn net.Conn) bool {
	request := make([]byte, 8)
	if _, err := io.ReadFull(conn, request); err != nil || string(request) != "\x00\x00\x00\x08\x04\xd2\x16\x2f" {
		return false
	}
	_, err := io.WriteString(conn, "S")
	return err == nil
}

func TestBothDatabasesOverTLS(t *testing.T) {
	s, server, stranger := newSite(t), newIdentity(t), newIdentity(t)
	postgres := behindTLS(t, s.postgresURL, server, acceptSSLRequest)
	trusting := func(id identity) string {
		postgres.RawQuery = url.Values{"sslmode": {"verify-full"}, "sslrootcert": {id.certFile}}.Encode()
		return "WEIR_POSTGRES_URL=" + postgres.String()
	}
	clickhouse := behindTLS(t, s.clickhouseURL, server, func(net.Conn) bool { return true })
	s.set(trusting(server), "WEIR_CLICKHOUSE_URL="+clickhouse.String(), "WEIR_CLICKHOUSE_TLS_CA="+server.certFile)
	contains(t, "Postgres with another authority", s.with(trusting(stranger)).refused("run"), "certificate")
	contains(t, "ClickHouse with another authority", s.with("WEIR_CLICKHOUSE_TLS_CA="+stranger.certFile).refused("migrate"), "certificate")
	s.expectAnEventToGoThrough()
}
