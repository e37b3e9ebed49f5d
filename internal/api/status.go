package api

import "net/http"

func (*Backend) serveMe(w http.ResponseWriter, r *http.Request) error {
	c := callerOf(r)
	return answer(w, struct {
		Name   string   `json:"name"`
		Rights []string `json:"rights"`
		Tenant string   `json:"tenant,omitzero"`
	}{c.name, c.Rights, c.Tenant})
}

func (b *Backend) serveStatus(w http.ResponseWriter, r *http.Request) error {
	type partition struct {
		Partition int   `json:"partition"`
		Lag       int64 `json:"lag"`
	}
	var status struct {
		Version  string `json:"version"`
		Instance string `json:"instance"`
		Policy   struct {
			Version   string   `json:"version"`
			Candidate string   `json:"candidate,omitzero"`
			Percent   *float64 `json:"percent,omitzero"`
		} `json:"policy"`
		Lag        int64       `json:"lag"`
		Partitions []partition `json:"partitions"`
	}
	lags, err := b.Lag(r.Context())
	if err != nil {
		return err
	}
	for i, lag := range lags {
		status.Lag, status.Partitions = status.Lag+lag, append(status.Partitions, partition{i, lag})
	}
	policy := b.Policy()
	if status.Version, status.Instance, status.Policy.Version = b.Version, b.Instance, policy.Version; policy.Candidate != nil {
		status.Policy.Candidate, status.Policy.Percent = policy.Candidate.Version, &policy.Percent
	}
	return answer(w, status)
}
