package pii

import "strings"

// A vendor is a published format of key: a prefix, then at least so many characters.
type vendor struct {
	prefix   string
	shortest int
	chars    *charset
}

var (
	capitalsAndDigits = charsetOf(digits + letters[:26])
	pathKeyChars      = charsetOf(digits + letters + "_-/")
)

var vendors = []vendor{
	{"sk-", 16, keyChars},                                                                                                 // OpenAI, Anthropic, DeepSeek, DashScope, Moonshot
	{"sk_live_", 10, alnumChars}, {"sk_test_", 10, alnumChars}, {"rk_live_", 10, alnumChars}, {"whsec_", 20, base64Chars}, // Stripe
	{"AKIA", 16, capitalsAndDigits}, {"ASIA", 16, capitalsAndDigits}, // AWS
	{"AKID", 20, alnumChars}, {"LTAI", 12, alnumChars}, {"AKLT", 20, keyChars}, // Tencent, Alibaba, Volcengine
	{"AIza", 30, keyChars}, {"ya29.", 20, dottedKeyChars}, {"GOCSPX-", 20, keyChars}, // Google
	{"ghp_", 12, alnumChars}, {"gho_", 12, alnumChars}, {"ghu_", 12, alnumChars}, {"ghs_", 12, alnumChars}, // GitHub
	{"ghr_", 12, alnumChars}, {"github_pat_", 20, keyChars},
	{"glpat-", 16, keyChars}, {"glrt-", 16, keyChars}, // GitLab
	{"xoxb-", 10, keyChars}, {"xoxp-", 10, keyChars}, {"xoxa-", 10, keyChars}, {"xoxs-", 10, keyChars}, // Slack
	{"xapp-", 16, keyChars}, {"hooks.slack.com/services/", 24, pathKeyChars},
	{"discord.com/api/webhooks/", 40, pathKeyChars},
	{"hf_", 30, alnumChars}, {"gsk_", 30, alnumChars}, {"xai-", 30, alnumChars}, // Hugging Face, Groq, xAI
	{"pplx-", 30, alnumChars}, {"r8_", 30, alnumChars}, {"nvapi-", 30, keyChars}, // Perplexity, Replicate, NVIDIA
	{"npm_", 30, alnumChars}, {"pypi-", 40, keyChars}, {"dckr_pat_", 20, keyChars},
	{"SG.", 40, dottedKeyChars}, {"SK", 32, hexChars}, {"key-", 32, hexChars}, // SendGrid, Twilio, Mailgun
	{"shpat_", 32, hexChars}, {"shpss_", 32, hexChars}, {"sq0atp-", 20, keyChars}, {"sq0csp-", 20, keyChars}, // Shopify, Square
	{"dop_v1_", 40, hexChars}, {"dapi", 32, hexChars}, {"hvs.", 24, keyChars}, // DigitalOcean, Databricks, Vault
	{"lin_api_", 30, alnumChars}, {"ntn_", 30, alnumChars}, {"ATATT", 40, keyChars}, // Linear, Notion, Atlassian
	{"PMAK-", 40, keyChars}, {"glsa_", 30, keyChars}, {"sbp_", 30, hexChars}, // Postman, Grafana, Supabase
	{"AGE-SECRET-KEY-1", 50, capitalsAndDigits},
}

// credential reads the vendor key, JWT or wallet address that starts with the word at token i.
func (s *scan) credential(i int) int {
	start := s.start(i)
	rest := s.text[start:]
	for _, v := range s.vendors[rest[0]] {
		body, ok := strings.CutPrefix(rest, v.prefix)
		if !ok {
			continue
		}
		if n := v.chars.prefix(head(body, judged)); n >= v.shortest && looksRandom(body[:n]) {
			body = strings.TrimRight(body[:v.chars.prefix(body)], ".")
			return s.emitFrom(i, s.byName["vendor_key"], scoreCertain, "", start, start+len(v.prefix)+len(body))
		}
	}
	// RFC 7519: Base64 of a JSON header, then the claims and the signature. Without dots it is only encoded JSON.
	if strings.HasPrefix(rest, "eyJ") && !s.joins(i-1, "-_") {
		if header := keyChars.prefix(rest); header >= 10 && header < len(rest) && rest[header] == '.' {
			if token := strings.TrimRight(rest[:dottedKeyChars.prefix(rest)], "."); len(token) >= header+8 {
				return s.emitFrom(i, s.byName["jwt"], scoreCertain, "", start, start+len(token))
			}
		}
	}
	return s.wallet(i)
}

// looksRandom tells a key from "sk-learn-compatible-estimators" and "sk-xxxxxxxxxxxxxxxx".
func looksRandom(body string) bool {
	numerals := digitChars.count(body)
	capitals := capitalsAndDigits.count(body) - numerals
	words := numerals+capitals == 0 && strings.ContainsAny(body, "-_") || numerals == 0 && containsFold(body, "your")
	return !words && (numerals > 0 || strings.Trim(body, "xX-_.") != "")
}

// numberedCredential reads the credentials that start with a digit.
func (s *scan) numberedCredential(i int) int {
	const botSecret = 35
	start, t := s.start(i), &s.tokens[i]
	if secret, ok := strings.CutPrefix(s.text[t.End:], ":"); ok && t.Length >= 8 && strings.HasPrefix(secret, "AA") {
		if n := keyChars.prefix(secret); n >= botSecret-2 { // a Telegram bot
			return s.emitFrom(i, s.byName["vendor_key"], scoreCertain, "", start, int(t.End)+1+n)
		}
	}
	return s.wallet(i)
}

// privateKey reads the PEM block (RFC 7468) that opens at token i. One that was cut short ends with its Base64.
func (s *scan) privateKey(i int) int {
	const dashes, longestLabel, shortestLine = "-----", 48, 16
	start := s.start(i)
	rest, ok := strings.CutPrefix(s.text[start:], dashes+"BEGIN ")
	if !ok {
		return 0
	}
	label, _, ok := strings.Cut(head(rest, longestLabel), dashes)
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return 0
	}
	body := rest[len(label)+len(dashes):]
	end := len(s.text) - len(body)
	if at := strings.Index(body, dashes); at >= 0 && strings.HasPrefix(body[at:], dashes+"END "+label+dashes) {
		end += at + len(dashes+"END "+dashes) + len(label)
	} else {
		for line := shortestLine; line >= shortestLine; {
			body = strings.TrimLeft(body, " \r\n\\")
			line = base64Chars.prefix(body)
			if body = body[line:]; line >= shortestLine {
				end = len(s.text) - len(body)
			}
		}
	}
	return s.emitFrom(i, s.byName["private_key"], scoreCertain, "", start, end)
}
