package policy

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"weir/internal/detect"
)

// A Role is what a recipient is to the user, from the nearest to the most distant.
type Role uint8

// The roles. Self is also a tool that keeps data within the agent's own systems.
const (
	Self Role = iota
	Colleague
	Customer
	ThirdParty
	Public
)

var roleNames = []string{"self", "colleague", "customer", "third_party", "public"}

func (r Role) String() string { return roleNames[r] }

// A Namer is who chose a recipient, from the most trusted to the least.
type Namer uint8

// The namers. The system prompt speaks for the user, and so does a tool that takes no address.
const (
	ByUser Namer = iota
	ByModel
	ByTool
)

func (n Namer) String() string { return [...]string{"user", "model", "tool"}[n] }

var (
	mailbox = regexp.MustCompile(`[^\s<>,;"'，；、]+@([^\s<>,;"'，；、@]+\.[^\s<>,;"'，；、@]+)`)
	// Sharing one of these with the user makes nobody a colleague.
	freeMail = setOf("gmail.com googlemail.com outlook.com hotmail.com live.com yahoo.com icloud.com me.com aol.com proton.me protonmail.com gmx.com gmx.de " +
		"mail.com email.com qq.com foxmail.com 163.com 126.com 139.com yeah.net sina.com sohu.com aliyun.com example.com example.org example.net")
	publicHosts    = []string{"pastebin.com", "gist.github.com", "paste.ee", "hastebin.com", "twitter.com", "x.com", "weibo.com", "reddit.com"}
	audienceFields = setOf("visibility audience privacy privacysetting access scope sharing permission public ispublic 可见范围")
	everyone       = setOf("public anyone everyone anyonewithlink anyonewiththelink publicread 公开 所有人")
	oneself        = setOf("me self myself 我 自己 我自己 文件传输助手")
)

func within(host string, domains []string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		domain = strings.ToLower(domain)
		return host == domain || strings.HasSuffix(host, "."+domain)
	})
}

// opens reports whether an argument makes what the call writes visible to anyone.
func opens(a Argument) bool {
	if a.Field == "" || len(a.Text) > len("anyone with the link") {
		return false
	}
	return everyone[spelling(a.Text)] && audienceFields[spelling(a.Field[strings.LastIndexByte(a.Field, '.')+1:])]
}

// address works out who gets the call, from the real values, and returns the terms of their names and addresses.
func (p *Policy) address(f *Flow, t *tool, c *Call, s *Setting, text *detect.Text) (to map[uint64]bool) {
	to = map[uint64]bool{}
	farthest, found := Self, false
	add := func(address, name, domain string, role Role) {
		if domain != "" {
			f.Domains = append(f.Domains, domain)
		}
		switch known := s.Memory.addresses[strings.ToLower(address)]; {
		case known&own != 0 || oneself[strings.ToLower(address)]:
			role = Self
		case domain != "" && role != Public && (within(domain, p.options.InternalDomains) || s.Memory.ownDomains[domain]):
			role = Colleague
		default:
			by := s.Memory.namer(address, name, text)
			// An attack is cut from the history, so its address may seem to come from nowhere.
			afterAttack := by == ByModel && s.Risk > 0 && t.action != Read
			f.NamedBy, f.planted = max(f.NamedBy, by), f.planted || afterAttack || known&directed != 0 && known&byUser == 0
		}
		farthest, found = max(farthest, role), true
		text.Reset(name)
		eachName(text, func(term uint64) { to[term] = true })
	}
	// An outside address overrides "self" or "colleague" in a declaration, which cannot have foreseen it.
	outsider, unaddressed := ThirdParty, ThirdParty
	if t.role == Customer {
		outsider = Customer
	}
	if t.declared || t.role != Self {
		unaddressed = t.role
	}
	for _, a := range c.Arguments {
		if a.Text == "" || !t.addresses(a) {
			continue
		}
		value := restored(a.Text, s.Vault)
		if isURL(value) {
			host, role := "unreadable", outsider
			if u, err := url.Parse(value); err == nil {
				host = strings.ToLower(u.Hostname())
			}
			if f.web = true; within(host, publicHosts) && t.action != Read {
				role = Public
			}
			add(host, "", host, role)
			continue
		}
		boxes := mailbox.FindAllStringSubmatch(value, -1)
		for _, box := range boxes {
			f.crowd = f.crowd || hintsOf(strings.TrimSuffix(box[0], box[1]))&crowd != 0
			add(box[0], strings.TrimSuffix(box[0], box[1]), strings.ToLower(box[1]), outsider)
		}
		if len(boxes) > 0 {
			continue
		}
		for name := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",;，；、", r) }) {
			role := unaddressed
			name = strings.TrimSpace(name)
			h := hintsOf(name)
			if f.crowd = f.crowd || h&crowd != 0 || strings.HasSuffix(name, "群"); h&public != 0 && t.action == Send {
				role = Public // a channel such as #public-announcements
			}
			add(name, name, "", role)
		}
	}
	slices.Sort(f.Domains)
	f.Domains = slices.Compact(f.Domains)
	if found && t.role != Public {
		f.Recipient = farthest
	}
	if t.action != Read && slices.ContainsFunc(c.Arguments, opens) {
		f.Recipient = Public
	}
	return to
}

// namer says who chose an address. The user did if they gave it, or the name of the person that it was looked up for.
func (m *Memory) namer(address, name string, text *detect.Text) Namer {
	known := m.addresses[strings.ToLower(address)]
	if known&byUser != 0 {
		return ByUser
	}
	var named, inTool bool
	text.Reset(name)
	eachName(text, func(term uint64) {
		named, inTool = named || m.terms[term]&byUser != 0, inTool || m.terms[term]&byTool != 0
	})
	switch {
	case known&directed != 0:
		return ByTool
	case named || known&lookedUp != 0:
		return ByUser
	case known != 0 || inTool:
		return ByTool
	}
	return ByModel
}
