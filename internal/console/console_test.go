package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"
)

func get(target string, header http.Header) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, target, nil)
	r.Header = header
	Handler().ServeHTTP(w, r)
	return w
}

func TestEveryFileThatIsNamedIsServedUnderThePolicy(t *testing.T) {
	named := regexp.MustCompile(`(?:"console/|from "\./)([\w.-]+)"`)
	seen := map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		w := get(queue[0], nil)
		if w.Code != http.StatusOK || w.Header().Get("Content-Type") == "" || !strings.Contains(w.Header().Get("Content-Security-Policy"), "trusted-types 'none'") {
			t.Errorf("%s: status %d with %v", queue[0], w.Code, w.Header())
		}
		if again := get(queue[0], http.Header{"If-None-Match": {w.Header().Get("ETag")}}); again.Code != http.StatusNotModified {
			t.Errorf("%s is sent again to a browser that has it", queue[0])
		}
		for _, match := range named.FindAllStringSubmatch(w.Body.String(), -1) {
			if target := "/console/" + match[1]; !seen[target] {
				seen[target], queue = true, append(queue, target)
			}
		}
	}
	if files, _ := fs.Glob(assets, "assets/*"); len(seen) != len(files) {
		t.Errorf("the page loads %d of the %d files", len(seen), len(files))
	}
	for _, target := range []string{"/console/", "/console/none.js", "/other"} {
		if code := get(target, nil).Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", target, code)
		}
	}
}

func TestNoFileParsesMarkupOrNamesAnotherOrigin(t *testing.T) {
	unsafe := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser|\beval\(|document\.cookie|https?://[^"]*`)
	files, _ := fs.Glob(assets, "assets/*")
	for _, file := range files {
		data, _ := assets.ReadFile(file)
		for _, match := range unsafe.FindAllString(string(data), -1) {
			if match != "http://www.w3.org/2000/svg" { // a namespace, which is never fetched
				t.Errorf("%s has %q", path.Base(file), match)
			}
		}
	}
}
