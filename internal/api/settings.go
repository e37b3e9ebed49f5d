package api

import "fmt"

// Settings are the config's api section.
type Settings struct {
	Token string `yaml:"token"`
}

// Defaults returns the settings of an empty config.
func Defaults() Settings { return Settings{} }

// Check returns the mistakes in the settings.
func (s Settings) Check() (mistakes []error) {
	const leastToken = 16
	if s.Token != "" && len(s.Token) < leastToken {
		mistakes = append(mistakes, fmt.Errorf("api.token (WEIR_API_TOKEN) is too short: use %d or more random characters", leastToken))
	}
	return mistakes
}
