package api

import (
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/audit"
	"weir/internal/jsontree"
)

// jsonFloats writes null for the percentile of nothing, since JSON has no NaN.
var jsonFloats = json.WithMarshalers(json.MarshalToFunc(func(e *jsontext.Encoder, f float64) error {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return e.WriteToken(jsontext.Null)
	}
	return e.WriteToken(jsontext.Float(f))
}))

func (b *Backend) serveAudit(w http.ResponseWriter, r *http.Request) error {
	question, known := audit.Find(r.PathValue("question"))
	if !known {
		var names []string
		for _, q := range audit.Questions {
			names = append(names, q.Name)
		}
		return &Error{http.StatusNotFound, "unknown_question", "the questions are " + strings.Join(names, ", ")}
	}
	params, err := auditParams(r, question)
	if err != nil {
		return err
	}
	tenant, err := callerOf(r).tenants(params.id("tenant"))
	if err != nil {
		return err
	} else if tenant != nil {
		params["tenant"] = *tenant
	}
	if text, given := params["text"]; given {
		delete(params, "text")
		if params["hash"], err = b.Trail.InputHashes(r.Context(), b.Hash, audit.Params(params), text); err != nil {
			return auditError(err)
		}
	}
	table := struct {
		Columns []string         `json:"columns"`
		Rows    []jsontext.Value `json:"rows"`
	}{Columns: question.Columns}
	err = b.Trail.Ask(r.Context(), question.Name, audit.Params(params), func(_ []string, values []any) error {
		row, err := json.Marshal(values, lenient, jsonFloats)
		table.Rows = append(table.Rows, row)
		return err
	})
	if err != nil {
		return auditError(err)
	}
	return answer(w, table)
}

func auditError(err error) error {
	if mistake, ok := errors.AsType[*audit.ParamError](err); ok {
		return invalid(mistake.Error())
	}
	return err
}

// auditParams reads a GET's parameters from its URL, and a POST's from its body, which alone may have a text.
func auditParams(r *http.Request, question audit.Question) (query, error) {
	if r.Method != http.MethodPost {
		if r.URL.Query().Has("text") {
			return nil, invalid("send text in the body of a POST, since URLs are logged")
		}
		return queryOf(r, question.Params...)
	}
	known := question.Params
	if slices.Contains(known, "hash") {
		known = append(slices.Clone(known), "text")
	}
	usage := "send a JSON object of strings and numbers, and nothing in the URL; this question takes " + strings.Join(known, ", ")
	var members map[string]jsontext.Value
	if err := readJSON(r, &members, usage); err != nil {
		return nil, err
	}
	params, bad := query{}, r.URL.RawQuery != ""
	for name, value := range members {
		if kind := value.Kind(); kind != 'n' {
			params[name], bad = jsontree.Index(string(value)).Text(), bad || !slices.Contains(known, name) || kind != '"' && kind != '0'
		}
	}
	if _, hashes := params["text"]; bad {
		return nil, invalid(usage)
	} else if hashes && params["hash"] != "" {
		return nil, invalid("give text or hash, not both")
	}
	return params, nil
}
