package api

import (
	"net/http"
	"slices"
	"strings"

	"weir/internal/event"
	"weir/internal/jsontree"
)

var errWrongTenant = &Error{http.StatusForbidden, "wrong_tenant", "this token is bound to one tenant: name that one, or none"}

// tenant returns the tenant that a request is about, given the one that it names.
func (c *caller) tenant(named ID) (ID, error) {
	if c.Tenant == "" {
		return named, nil
	} else if named != "" && string(named) != c.Tenant {
		return "", errWrongTenant
	}
	return ID(c.Tenant), nil
}

// tenants is tenant for a request in which naming none, with nil, means all.
func (c *caller) tenants(named *ID) (*string, error) {
	if named == nil && c.Tenant == "" {
		return nil, nil
	} else if named == nil {
		named = new(ID)
	}
	tenant, err := c.tenant(*named)
	return new(string(tenant)), err
}

// bind returns an event in the token's tenant, which it adds to one that names none. It refuses an event that would
// count for any other, if only as a reject.
func (c *caller) bind(value []byte) ([]byte, error) {
	if c.Tenant == "" {
		return value, nil
	}
	e, fault := event.Parse(nil, value, len(value))
	if e.Tenant == c.Tenant {
		return value, nil
	} else if e.Tenant != "" {
		return nil, errWrongTenant
	}
	text := string(value)
	if root := jsontree.Embedded(text); slices.Contains([]string{"null", `""`}, root.Get("tenant").Raw()) {
		text = root.Filter(func(member jsontree.Node) bool { return member.Key() != "tenant" })
	}
	value = []byte(strings.Replace(text, "{", `{"tenant":`+jsontree.Quote(c.Tenant)+",", 1))
	if e, _ = event.Parse(nil, value, len(value)); e.Tenant == c.Tenant {
		return value, nil
	} else if fault != nil {
		return nil, invalid(fault.Error())
	}
	return nil, invalid("name the token's tenant in the event")
}
