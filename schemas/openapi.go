// Package schemas holds the published descriptions of Weir's data and routes.
package schemas

import _ "embed"

// OpenAPI describes the HTTP API.
//
//go:embed openapi.yaml
var OpenAPI []byte
