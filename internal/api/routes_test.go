package api

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"weir/schemas"
)

func TestTheOpenAPIFileHasExactlyTheRoutesAndTheirRights(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(schemas.OpenAPI)
	if err != nil {
		t.Fatal(err)
	} else if err := document.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	served, described := map[string]string{}, map[string]string{}
	for pattern := range (Options{}).openRoutes() {
		served[pattern] = "open"
	}
	for _, route := range routes {
		served[route.pattern] = fmt.Sprint(route.rights)
	}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			rights, _ := operation.Extensions["x-rights"].([]any)
			if described[method+" "+path] = fmt.Sprint(rights); operation.Security != nil && len(*operation.Security) == 0 {
				described[method+" "+path] = "open"
			}
		}
	}
	if !maps.Equal(served, described) {
		t.Errorf("the server has\n%v\nand the file\n%v", served, described)
	}
}

func TestSettingsNameEachMistakeAndQuoteNoToken(t *testing.T) {
	const secret = "0123456789abcdef"
	s := Defaults()
	s.Token = secret
	s.Tokens = map[string]Token{"desk": {Token: secret + "1", Rights: []string{"read"}, Tenant: "acme"}}
	if mistakes := s.Check(); len(mistakes) > 0 {
		t.Fatal(mistakes)
	}
	good := Token{Token: secret + "2", Rights: []string{"read"}}
	for want, change := range map[string]func(*Token) (name string){
		"token is missing":          func(k *Token) string { k.Token = ""; return "x" },
		"the same as api.token:":    func(k *Token) string { k.Token = secret; return "x" },
		"as api.tokens.desk.token:": func(k *Token) string { k.Token = secret + "1"; return "x" },
		`rights is []`:              func(k *Token) string { k.Rights = nil; return "x" },
		`rights is ["write"]`:       func(k *Token) string { k.Rights = []string{"write"}; return "x" },
		`tenant is " "`:             func(k *Token) string { k.Tenant = " "; return "x" },
		"x.rate is -1":              func(k *Token) string { k.Rate = -1; return "x" },
		`the name "admin"`:          func(*Token) string { return "admin" },
		`the name "desk/ana"`:       func(*Token) string { return "desk/ana" },
	} {
		token, bad := good, s
		name := change(&token)
		bad.Tokens = map[string]Token{"desk": s.Tokens["desk"], name: token}
		if got := bad.Check(); len(got) != 1 || !strings.Contains(got[0].Error(), want) || strings.Contains(got[0].Error(), secret) {
			t.Errorf("want one mistake with %q, got %v", want, got)
		}
	}
}
