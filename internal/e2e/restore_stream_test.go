package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestAnOpenRestoreStreamGivesNoOriginalOnceItsSessionIsGone(t *testing.T) {
	s := newSite(t)
	a := s.asAdmin(s.start("a"))
	for control, code := range map[string]string{"revoke": "session_revoked", "erase": "unknown_session"} {
		a.publish(say(control, "Mail ana@example.com and rui@example.org"))
		body, feed := io.Pipe()
		write := func(text string) { // a failure shows in the answer
			_, _ = io.WriteString(feed, encode(object{"session_id": control, "text": text + strings.Repeat(" The parcel has left.", 20)}))
		}
		go write("To [EMAIL_ADDRESS_1].")
		response, err := web.Do(a.request(http.MethodPost, "/v1/restore/stream", a.token, body))
		check(t, err)
		a.publish(encode(object{"session_id": control, "control": control}))
		write(" And to [EMAIL_ADDRESS_2].")
		check(t, feed.Close())
		lines, err := io.ReadAll(response.Body)
		check(t, err)
		check(t, response.Body.Close())
		contains(t, "the stream", string(lines), "ana@example.com", code)
		lacks(t, "the stream", string(lines), "rui@")
	}
	s.awaitAudit(`SELECT restored FROM audit_restores WHERE session_id = 'revoke'`, "[[EMAIL_ADDRESS_1]]")
}
