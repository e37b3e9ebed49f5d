// Package console is the web console: static files that call the API from the browser.
//
// The files hold no data, so they need no token. They are served as written, with no build step and nothing from
// another origin. Chat text is hostile: the scripts make elements only through dom.js, and the policy below has the
// browser refuse any string that is handed to it as markup or code.
package console

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

//go:embed assets
var assets embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
	"form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes is fixed, since a host's own table may call a script plain text, which a browser then refuses.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// Handler serves the page at / and its files under /console/.
func Handler() http.Handler {
	mux := http.NewServeMux()
	files, _ := fs.Glob(assets, "assets/*") // the pattern is valid
	for _, file := range files {
		route := "/console/" + path.Base(file)
		if path.Base(file) == "index.html" {
			route = "/{$}"
		}
		mux.Handle("GET "+route, serve(file))
	}
	return mux
}

func serve(file string) http.HandlerFunc {
	data, _ := assets.ReadFile(file) // it was just listed
	content, tag := string(data), fmt.Sprintf(`"%.12x"`, sha256.Sum256(data))
	return func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Type": contentTypes[path.Ext(file)], "Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff",
			"Referrer-Policy": "no-referrer", "Cache-Control": "no-cache", "ETag": tag,
		} {
			w.Header().Set(name, value)
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}
}
