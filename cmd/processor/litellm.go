package main

import (
	"go.uber.org/zap"

	"weir/internal/api"
	"weir/internal/engine"
)

func (s *service) newGuardrail(restorer *api.Restorer) *api.Guardrail {
	return &api.Guardrail{Restorer: restorer, Engine: engine.Options{
		Hash: s.db.Hasher.Hash, Advisor: advisor(s.Config),
		AdvisorFailed: func(err error) { s.log.Warn("the LLM gave no answer", zap.Error(err)) },
	}}
}
