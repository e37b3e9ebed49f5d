package pii

import (
	"testing"

	"weir/internal/detect"
)

func TestAsksNamesTheRequestedType(t *testing.T) {
	for turn, want := range map[string]string{
		"Thanks. What's your surname?": typePerson, "请问您贵姓": typePerson, "May I have your name, please?": typePerson,
		"Who am I speaking with?": typePerson, "请问怎么称呼您？": typePerson, "And your date of birth?": typeBirth,
		"Please provide the card number.": "CREDIT_CARD", "请提供一下您的手机号": typePhone, "What's the best number to reach you?": typePhone,
		"What is your delivery address?": typeAddress, "请问收货地址是哪里？": typeAddress, "Please enter your password": typePassword,
		"Can I get the CVV?": typeCVV, "What's your email address?": typeEmail, "Could you confirm the last 4 digits of your SSN?": "US_SSN",
		"What's your order number?": "", "What's the name of the hotel?": "", "I have updated your phone number.": "",
		"Would you like to change your password?": "", "Please never share your password.": "", "What is your phone model?": "",
		"酒店的电话是010-65978888。": "", "": "",
	} {
		if got := Asks(detect.NewText(turn)); got != want {
			t.Errorf("%s: got %q, want %q", turn, got, want)
		}
	}
}

func TestAnswerFindsTheValueAndNotARefusal(t *testing.T) {
	for asked, replies := range map[string][]string{
		typePerson: {
			"«Osei»", "it's «osei»", "免贵姓«邱»", "Sure, «Marguerite O'Neil-Osei». Thanks", "我叫«邱婉如»，谢谢", "«Will»", "叫我«小邱»就行",
			"no", "why do you need it?", "不想说", "I'd rather not say", "[PERSON_1]", "cancel my order", "好的", "转人工", "ok",
		},
		"CREDIT_CARD": {"«1234»", "sure, it's «1234 5678»", "I have 2 cards", "my order number is 1234"},
		typePhone:     {"«555 0172»", "no"},
		typeCVV:       {"«123»"},
		typeBirth:     {"«5 April 1990»", "why?"},
		typePassword:  {"«sunshine»", "it's «hunter2»", "I think it is «hunter2»", "I forgot", "no", "不知道"},
		typeAddress:   {"«14 Larch Row, Leeds»", "it's «Orchard Lane»", "«文三路90号»", "same as before", "give me 2 minutes", "不想说"},
		"":            {"1234"},
	} {
		for _, marked := range replies {
			s := unmark.Replace(marked)
			if got := mark(s, Answer(detect.NewText(s), asked, nil)); got != marked {
				t.Errorf("%s: got %s, want %s", asked, got, marked)
			}
		}
	}
}
