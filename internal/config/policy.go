package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"weir/internal/llm"
	"weir/internal/pipeline"
)

// A Rollout puts a percentage of the sessions under the policy of another file.
type Rollout struct {
	Candidate string  `yaml:"candidate"`
	Percent   float64 `yaml:"percent"`
}

// Texts are the contents of config files, by path. One that cannot be read is "".
type Texts map[string]string

// Again returns what the same files hold now.
func (t Texts) Again() Texts {
	now := Texts{}
	for path := range t {
		text, _ := os.ReadFile(path) // loading it reports the error
		now[path] = string(text)
	}
	return now
}

// A Source is where a Config came from.
type Source struct {
	Path string
	// Texts holds the files that were used.
	Texts  Texts
	given  Texts // in place of the disk
	getenv func(string) string
	adjust func(*pipeline.Options)
}

func (s Source) read(path string) (text string, err error) {
	if text = s.given[path]; text == "" {
		var data []byte
		data, err = os.ReadFile(path)
		text = string(data)
	}
	s.Texts[path] = text
	return text, err
}

// compile checks the policy of c and its candidate's, for a process that has this LLM.
func (s Source) compile(c *Config, advisor llm.Options) (*pipeline.Pipeline, error) {
	stable, err := s.compileOne(&c.Policy, advisor)
	r := c.Rollout
	if !(0 <= r.Percent && r.Percent <= 100) {
		err = errors.Join(err, fmt.Errorf("rollout.percent is %v: use 0 to 100", r.Percent))
	} else if r.Candidate == "" && r.Percent > 0 {
		err = errors.Join(err, errors.New("rollout.percent is set: name the policy's file in rollout.candidate"))
	}
	if err != nil || r.Candidate == "" {
		return stable, err
	}
	if !filepath.IsAbs(r.Candidate) {
		r.Candidate = filepath.Join(filepath.Dir(s.Path), r.Candidate)
	}
	other, mistakes, err := s.decode(r.Candidate)
	var candidate *pipeline.Pipeline
	if err == nil {
		candidate, err = s.compileOne(&other.Policy, advisor)
	}
	if err = errors.Join(append(mistakes, err)...); err != nil {
		const prefix = "rollout.candidate: "
		return nil, errors.New(prefix + strings.ReplaceAll(err.Error(), "\n", "\n"+prefix))
	}
	return stable.WithCandidate(candidate, r.Percent), nil
}

func (s Source) compileOne(policy *pipeline.Options, advisor llm.Options) (*pipeline.Pipeline, error) {
	if s.adjust != nil {
		s.adjust(policy)
	}
	p, err := pipeline.New(*policy)
	for name, profile := range policy.Profiles {
		if profile.PII.LLM && advisor.URL == "" {
			err = errors.Join(err, fmt.Errorf("profiles.%s.pii.llm is true: set llm.url, which is read only at start, or its text would go unchecked", name))
		}
	}
	return p, err
}

// A Reloaded is the result of reading a config again.
type Reloaded struct {
	Policy *pipeline.Pipeline
	// Ignored names the changed settings that need a restart.
	Ignored []string
	// Texts holds the files that were used, also after an error.
	Texts Texts
}

// Reload returns the policy in some texts of c's files, for the process that runs on c and writes records of at most
// recordBytes.
func (c *Config) Reload(texts Texts, recordBytes int) (r Reloaded, err error) {
	r.Texts = Texts{}
	source := Source{Path: c.Source.Path, Texts: r.Texts, given: texts, getenv: c.Source.getenv, adjust: func(o *pipeline.Options) {
		o.Limits.RecordBytes = min(o.Limits.RecordBytes, recordBytes)
	}}
	next, mistakes, err := source.decode(source.Path)
	if err != nil {
		return r, err
	}
	if r.Policy, err = source.compile(next, c.LLM); err != nil || mistakes != nil {
		return r, listed(append(mistakes, err))
	}
	source.Texts, source.given = Texts{}, c.Source.Texts
	first, _, err := source.decode(source.Path) // as it was before the checks and the commands filled it in
	if err != nil {
		return r, err
	}
	for field, value := range reflect.ValueOf(*first).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name != "" && name != "-" && name != "rollout" && !reflect.DeepEqual(value.Interface(), reflect.ValueOf(*next).FieldByIndex(field.Index).Interface()) {
			r.Ignored = append(r.Ignored, name)
		}
	}
	return r, nil
}
