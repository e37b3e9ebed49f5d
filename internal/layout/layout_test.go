package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the folders of internal/, lowest first. A package imports only from its own folder and lower layers,
// so adapters cannot import each other.
var layers = [][]string{
	{"jsontree", "wire"},
	{"detect", "event"},
	{"session"},
	{"policy", "summarize"},
	{"pipeline"},
	{"engine", "keys", "explain"},
	{"api", "audit", "auth", "console", "llm", "replay", "store", "stream", "trace"},
	{"config", "devstack"},
	{"doctor"},
	{"e2e", "faults", "layout"},
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
}

// eachImport visits the imports of every file under internal/ but for tests and generators.
func eachImport(t *testing.T, visit func(file, folder, imported string)) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(".."), ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../"+file, nil, parser.ImportsOnly)
		if err != nil || parsed.Name.Name == "main" {
			return err
		}
		folder, _, _ := strings.Cut(file, "/")
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			visit(file, folder, imported)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsRunOneWay(t *testing.T) {
	eachImport(t, func(file, folder, imported string) {
		rest, ours := strings.CutPrefix(imported, "weir/internal/")
		target, _, _ := strings.Cut(rest, "/")
		switch {
		case layerOf(folder) < 0:
			t.Fatalf("internal/%s is in no layer: add it to the list", folder)
		case folder == "api" && target == "audit": // the one exception: a restore fills in audit's row type
		case ours && target != folder && layerOf(target) >= layerOf(folder):
			t.Errorf("%s imports %s, which is not below it", file, imported)
		}
	})
}

func TestTheCoreHasNoNetworkDiskLoggingOrRandomness(t *testing.T) {
	impure := []string{"net", "os", "syscall", "io/ioutil", "log", "database", "math/rand", "crypto/rand", "hash/maphash"}
	parsers := []string{"net/url", "net/netip"}
	libraries := []string{"github.com/go-json-experiment/json", "golang.org/x/text", "golang.org/x/sys/cpu", "cel.dev/cel-go", "weir/internal"}
	const seededByItsInput = "detect/injection/disguise.go"
	eachImport(t, func(file, folder, imported string) {
		if layerOf(folder) < 0 || layerOf(folder) > layerOf("pipeline") || slices.Contains(parsers, imported) ||
			file == seededByItsInput && imported == "math/rand/v2" {
			return
		}
		under := func(root string) bool { return imported == root || strings.HasPrefix(imported, root+"/") }
		first, _, _ := strings.Cut(imported, "/")
		standard := first != "weir" && !strings.Contains(first, ".")
		if slices.ContainsFunc(impure, under) || !standard && !slices.ContainsFunc(libraries, under) {
			t.Errorf("%s imports %s", file, imported)
		}
	})
}
