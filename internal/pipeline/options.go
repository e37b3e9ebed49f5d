package pipeline

import (
	"time"

	"weir/internal/detect/injection"
	"weir/internal/detect/pii"
	"weir/internal/event"
	"weir/internal/policy"
	"weir/internal/summarize"
)

// DefaultProfile is the profile of an event that names none, and the one that every other starts from.
const DefaultProfile = "default"

// Options are the policy. docs/config.md describes each setting.
type Options struct {
	Limits   Limits             `yaml:"limits"`
	Tiers    map[string]Tier    `yaml:"tiers"`
	Profiles map[string]Profile `yaml:"profiles"`
}

// Limits bound one input, one record and one session.
type Limits struct {
	EventBytes    int `yaml:"event_bytes"`
	RecordBytes   int `yaml:"record_bytes"`
	SessionEvents int `yaml:"session_events"`
}

// A Tier is a class of service.
type Tier struct {
	Budget int `yaml:"budget"`
	// ShedAfter is the consumer lag at which a profile with the adaptive strategy falls back to a sliding window.
	ShedAfter time.Duration `yaml:"shed_after"`
	Quota     `yaml:",inline"`
}

// A Profile is one agent's rule set and strategy.
type Profile struct {
	Stages    []string         `yaml:"stages"`
	Format    event.Format     `yaml:"format"`
	Shadow    []string         `yaml:"shadow"`
	PII       PIIOptions       `yaml:"pii"`
	Restore   RestoreOptions   `yaml:"restore"`
	Injection InjectionOptions `yaml:"injection"`
	Risk      RiskOptions      `yaml:"risk"`
	Output    OutputOptions    `yaml:"output"`
	Tools     policy.Options   `yaml:"tools"`
	Session   SessionOptions   `yaml:"session"`
	Consent   ConsentOptions   `yaml:"consent"`
	Replies   Replies          `yaml:"replies"`
	Context   ContextOptions   `yaml:"context"`
}

// An Action is what happens to personal data.
type Action string

// The actions.
const (
	Placeholder Action = "placeholder"
	Partial     Action = "partial"
	Hash        Action = "hash"
	Destroy     Action = "destroy"
	Keep        Action = "keep"
	Block       Action = "block"
)

// PIIOptions say what is personal data and what happens to it.
type PIIOptions struct {
	// Action is for every type that Actions does not name, but for secrets, which are destroyed.
	Action   Action            `yaml:"action"`
	Actions  map[string]Action `yaml:"actions"`
	Tagger   bool              `yaml:"tagger"`
	LLM      bool              `yaml:"llm"`
	Patterns []pii.Pattern     `yaml:"patterns"`
	Words    []pii.WordList    `yaml:"words"`
	Allow    struct {
		Values   []string `yaml:"values"`
		Prefixes []string `yaml:"prefixes"`
		Paths    []string `yaml:"paths"`
	} `yaml:"allow"`
}

// RestoreOptions say which originals may be put back.
type RestoreOptions struct {
	InternalTools []string `yaml:"internal_tools"`
	FromTools     []string `yaml:"from_tools"`
	FromModel     []string `yaml:"from_model"`
	// Arguments narrows, by tool name or "*", what an allowed call gets back.
	Arguments map[string]ArgumentRule `yaml:"arguments"`
}

// An ArgumentRule lists the fields and the types that are restored. A list that is absent allows all.
type ArgumentRule struct {
	Fields *[]string `yaml:"fields"`
	Types  *[]string `yaml:"types"`
}

// InjectionOptions configure the screening of user messages and tool results.
type InjectionOptions struct {
	Classifier   bool             `yaml:"classifier"`
	Threshold    float32          `yaml:"threshold"`
	LLM          bool             `yaml:"llm"`
	Rules        []injection.Rule `yaml:"rules"`
	TrustedTools []string         `yaml:"trusted_tools"`
	Boundaries   bool             `yaml:"boundaries"`
	Escape       []string         `yaml:"escape"`
	MaxUserChars int              `yaml:"max_user_chars"`
	MaxToolChars int              `yaml:"max_tool_chars"`
	Topics       []string         `yaml:"topics"`
}

// RiskOptions say how a session's risk decays and what it costs.
type RiskOptions struct {
	HalfLife   time.Duration `yaml:"half_life"`
	RestrictAt float32       `yaml:"restrict_at"`
	ReviewAt   float32       `yaml:"review_at"`
}

// OutputOptions configure the guards on a model's answers.
type OutputOptions struct {
	AbuseThreshold float32  `yaml:"abuse_threshold"`
	Canaries       []string `yaml:"canaries"`
	AllowedHosts   []string `yaml:"allowed_hosts"`
	HedgeNotice    Phrase   `yaml:"hedge_notice"`
}

// Replies are shown to the end user in place of an answer.
type Replies struct {
	Blocked Phrase `yaml:"blocked"`
	Held    Phrase `yaml:"held"`
	Unsafe  Phrase `yaml:"unsafe"`
	Refused Phrase `yaml:"refused"`
	Limited Phrase `yaml:"limited"`
	Consent Phrase `yaml:"consent"`
}

// A Phrase is a text in both languages.
type Phrase struct {
	English string `yaml:"en"`
	Chinese string `yaml:"zh"`
}

// ContextOptions say how a context is built.
type ContextOptions struct {
	Budget       int               `yaml:"budget"`
	ReplyTokens  int               `yaml:"reply_tokens"`
	Encoding     string            `yaml:"encoding"`
	Margin       *float64          `yaml:"margin"`
	Strategy     string            `yaml:"strategy"`
	MaxMessages  int               `yaml:"max_messages"`
	LLM          bool              `yaml:"llm"`
	Handoff      summarize.Handoff `yaml:"handoff"`
	Knowledge    string            `yaml:"knowledge"`
	Instructions struct {
		Default string            `yaml:"default"`
		Tiers   map[string]string `yaml:"tiers"`
		Stages  map[string]string `yaml:"stages"`
	} `yaml:"instructions"`
}

// Defaults returns the policy of an empty config.
func Defaults() Options {
	return Options{
		Limits: Limits{EventBytes: 2 << 20, RecordBytes: 15 << 20, SessionEvents: 1_000_000},
		Profiles: map[string]Profile{DefaultProfile: {
			Stages: []string{stagePII, stageInjection, stageOutput, stageTools, stageConstraints, stageContext},
			Format: event.OpenAI,
			PII:    PIIOptions{Action: Placeholder, Tagger: true},
			Restore: RestoreOptions{
				FromTools: []string{"PERSON", "STREET_ADDRESS", "EMAIL_ADDRESS", "PHONE_NUMBER", "WECHAT_ID", "QQ_ID"},
				FromModel: []string{"PERSON", "STREET_ADDRESS"},
			},
			Injection: InjectionOptions{Classifier: true, Threshold: 0.5, LLM: true},
			Risk:      RiskOptions{HalfLife: 30 * time.Minute, RestrictAt: 2.5, ReviewAt: 4.5},
			Output:    OutputOptions{AbuseThreshold: 0.9},
			Tools:     policy.Options{LLM: true, ReviewTimeout: 15 * time.Minute},
			Consent:   ConsentOptions{Without: proceed},
			Replies: Replies{
				Refused: Phrase{"This conversation can't go on. Please start a new one.", "本次对话无法继续，请重新开始。"},
				Limited: Phrase{"You've reached your usage limit. Please try again later.", "您已达到使用上限，请稍后再试。"},
				Consent: Phrase{"I need your consent before I can process your messages.", "需要先征得您的同意，才能处理您的消息。"},
				Blocked: Phrase{"Sorry, I can't help with that message. Could you put it another way?", "抱歉，这条消息我无法处理，请换一种说法。"},
				Held:    Phrase{"This conversation is waiting for a person to review it.", "本次对话正在等待人工审核。"},
				Unsafe:  Phrase{"Sorry, I can't give that answer.", "抱歉，我无法提供这个回答。"},
			},
			Context: ContextOptions{Budget: 8000, Encoding: "o200k", Strategy: "default", LLM: true, Knowledge: "default", Handoff: summarize.KeepHistory},
		}},
	}
}
