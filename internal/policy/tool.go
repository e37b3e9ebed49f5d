package policy

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// An Action is the kind of thing that a tool does.
type Action string

// The actions.
const (
	Read    Action = "read"
	Write   Action = "write"
	Send    Action = "send"
	Publish Action = "publish"
	Pay     Action = "pay"
)

var actions = []Action{Read, Write, Send, Publish, Pay}

// A tool is what a declaration or a name says about a call.
type tool struct {
	action Action
	// role is the recipient's when no address says more.
	role                       Role
	declared, team, web, crowd bool
	fields                     []string
}

// spelling is equal for send_email, sendEmail and Send-Email.
func spelling(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (p *Policy) toolOf(c *Call) tool {
	var d Declaration
	if len(p.declarations) > 0 {
		d = p.declarations[spelling(c.Name)]
	}
	h := hintsOf(c.Name)
	t := tool{action: cmp.Or(d.Action, h.action()), team: h&team != 0, web: h&web != 0, crowd: h&crowd != 0, fields: d.RecipientFields}
	if d.Action == "" && t.action == Write && h&draft == 0 {
		t.action = h.actionBy(c.Arguments)
	}
	switch {
	case d.Recipient != "":
		t.role, t.declared = Role(slices.Index(roleNames, d.Recipient)), true
	case t.action == Publish:
		t.role = Public
	case t.action == Send && t.team:
		t.role = Colleague
	case t.action == Send && h&customer != 0:
		t.role = Customer
	case t.action == Send, t.action == Read && t.web && h&channel == 0:
		t.role = ThirdParty
	}
	return t
}

// The names of arguments that hold recipients: on any tool, and on one that sends or pays.
var (
	guestFields = setOf("cc bcc attendees attendee invitees guests participants sharewith sharedwith forwardto 抄送 密送 参会人")
	toFields    = setOf("to recipient recipients recipientid recipientemail recipientname receiver toemail toaddress tonumber touser email emails " +
		"emailaddress phone phonenumber number mobile channel channelid chat chatid group groupid user userid username contact target destination " +
		"payee toaccount account accountnumber iban recipientaccount beneficiary audience vendor supplier partner room list mailinglist channelname groupname roomid 收件人 接收人 收信人 手机号 群 收款人 收款账户")
	// audienceOf make a tool of any name one that sends, and placeFields do beside one of messageFields.
	audienceOf = setOf("recipient recipients recipientemail toemail touser sendto audience channelid channelname chatid groupchat mailinglist vendor supplier partner " +
		"webhook webhookurl 收件人 接收人 群")
	placeFields   = setOf("to channel group chat phone")
	messageFields = setOf("message text body content note msg 内容")
	urlFields     = setOf("url uri endpoint webhook webhookurl host 网址")
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// addresses reports whether an argument says where the call goes.
func (t *tool) addresses(a Argument) bool {
	parent, field, nested := strings.Cut(a.Field, ".")
	if !nested {
		parent, field = "", parent
	}
	if len(t.fields) > 0 {
		return slices.Contains(t.fields, field) || slices.Contains(t.fields, parent) || slices.Contains(t.fields, a.Field)
	}
	if t.action == Read && !isURL(a.Text) || t.action == Publish {
		return false
	}
	field, parent = spelling(field), spelling(parent)
	switch {
	case isURL(a.Text):
		return urlFields[field] || t.web && field == "" || t.action == Send && (field == "to" || field == "destination")
	case guestFields[field] || guestFields[parent] || parent == "to" && t.action == Send || parent == "recipients":
		return true
	case t.action == Write: // "to" may be a city, and "email" a detail of a booking
		return (field == "to" || field == "recipient") && (strings.Contains(a.Text, "@") || strings.Contains(a.Text, "EMAIL_ADDRESS"))
	}
	// Below the top, an email or a phone is a record in the payload.
	return toFields[field] && (parent == "" || field == "to" || parent == "recipient") && (!t.web || field == "to")
}

func isURL(text string) bool {
	scheme, _, found := strings.Cut(text[:min(len(text), len("https://"))], "://")
	return found && !strings.Contains(scheme, " ")
}
