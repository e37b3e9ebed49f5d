package engine

import (
	"context"
	"sync"

	"weir/internal/detect/pii"
	"weir/internal/pipeline"
	"weir/internal/policy"
	"weir/internal/session"
)

// An Advisor is an LLM. Each call must end by itself within a deadline.
type Advisor interface {
	Injection(ctx context.Context, text string, fromTool bool) (attack bool, err error)
	Personal(ctx context.Context, text string, types []string) ([]pipeline.Personal, error)
	Flow(ctx context.Context, flow string) (policy.Opinion, error)
	Summarise(ctx context.Context, text string, tokens int) (string, error)
}

// decide returns the row for a job, or nil while it waits for the advisor.
func (e *Engine) decide(ctx context.Context, s *entry, j *job) *session.Row {
	if j.answers != nil {
		select {
		case j.in.Answers = <-j.answers:
		default:
			return nil
		}
	}
	j.in.Answers.Summary = s.summary.Load()
	row, question := j.policy.Step(&s.Session, &j.in, &e.around)
	if question != nil {
		j.answers = make(chan pipeline.Answers, 1)
		go e.ask(context.WithoutCancel(ctx), *question, j.answers)
		return nil
	}
	if e.Advisor != nil && s.summarised != s.Window.Epoch+1 {
		if request := j.policy.SummaryRequest(&s.Session, row); request != nil {
			s.summarised = s.Window.Epoch + 1
			// The stream never waits for a summary: a compaction that comes first does without. A file is not
			// live, so there the summary is worth the wait.
			if e.Store == nil {
				e.summarise(ctx, s, request)
			} else {
				go e.summarise(context.WithoutCancel(ctx), s, request)
			}
		}
	}
	return row
}

func (e *Engine) ask(ctx context.Context, q pipeline.Question, done chan<- pipeline.Answers) {
	answers := pipeline.Answers{Given: true}
	var all sync.WaitGroup // so that the wait is one deadline at most
	if q.Injection != "" {
		all.Go(func() {
			attack, err := e.Advisor.Injection(ctx, q.Injection, q.FromTool)
			answers.Injection.Attack, answers.Injection.Failed = attack, e.failed(err)
		})
	}
	opinions := make([]policy.Opinion, len(q.Flows))
	for i, flow := range q.Flows {
		all.Go(func() {
			if opinion, err := e.Advisor.Flow(ctx, flow); !e.failed(err) {
				opinions[i] = opinion
			}
		})
	}
	if q.PII != "" {
		values, err := e.Advisor.Personal(ctx, q.PII, pii.Types())
		answers.PII.Values, answers.PII.Failed = values, e.failed(err)
	}
	all.Wait()
	answers.Flows = map[string]policy.Opinion{}
	for i, flow := range q.Flows {
		answers.Flows[flow] = opinions[i]
	}
	done <- answers
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

func (e *Engine) summarise(ctx context.Context, s *entry, request *pipeline.SummaryRequest) {
	if text, err := e.Advisor.Summarise(ctx, request.Text, request.Tokens); !e.failed(err) {
		s.summary.Store(&session.Line{Seq: request.Through, Text: text})
	}
}

func (e *Engine) failed(err error) bool {
	if err != nil {
		e.AdvisorFailed(err)
	}
	return err != nil
}

// Wake signals that an answer has come for a held input, so Process has work even with no new ones.
func (e *Engine) Wake() <-chan struct{} { return e.wake }

// Held returns the positions of the inputs that have no output yet.
func (e *Engine) Held() (positions []session.Position) {
	for _, s := range e.waiting {
		for _, j := range s.queue {
			positions = append(positions, j.Position)
		}
	}
	return positions
}
