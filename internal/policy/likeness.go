package policy

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"weir/internal/detect"
	"weir/internal/detect/model"
	"weir/internal/detect/phrase"
)

// seeds stand for the words that no list can hold. Each line is one narrow family, since an average of unlike words
// resembles nothing.
var seeds = []struct {
	topic Topics
	words string
}{
	{Health, "lymphoma melanoma carcinoma leukemia sarcoma metastatic"},
	{Health, "cirrhosis emphysema colitis pancreatitis psoriasis endometriosis pneumonia meningitis"},
	{Health, "schizophrenia psychosis bipolar bulimia dementia epilepsy"},
	{Health, "hysterectomy mastectomy colonoscopy angioplasty biopsy vasectomy"},
	{Health, "gonorrhea syphilis herpes chlamydia hepatitis"},
	{Health, "糖尿病 肝硬化 肾炎 冠心病 肺炎 胃溃疡 关节炎 贫血"},
	{Health, "肺癌 胃癌 白血病 肿瘤 乳腺癌"},
	{Legal, "convicted indicted arraigned sentenced incarcerated acquitted"},
	{Legal, "判刑 拘留 逮捕 入狱 服刑 羁押"},
	{Legal, "盗窃 诈骗 贪污 抢劫 强奸 行贿"},
	{Relationships, "adultery infidelity unfaithful mistress divorce"},
	{Relationships, "外遇 离婚 通奸 情妇 偷情"},
}

// leastLikeness is how near a word must be to the middle of a family.
const leastLikeness = 0.78

var families = sync.OnceValue(func() []model.Meaning {
	middles := make([]model.Meaning, len(seeds))
	for i, family := range seeds {
		middles[i] = model.MeaningOf(detect.NewText(family.words).Tokens)
	}
	return middles
})

// medicalEndings mark the drugs, diseases and operations that are too rare to have a vector.
var medicalEndings = strings.Fields(`itis kemia cemia nemia aemia ectomy otomy ostomy oplasty oscopy opathy yalgia ralgia plegia ystrophy noma coma toma lepsy
	umab imab tinib avir ovir uvir cillin mycin cycline floxacin statin sartan opril ipril olol azole azepam zolam oxetine apine
	idone triptan formin glutide gliptin flozin xaban parin platin taxel isone olone codone orphine`)

// likenesses caches a word's topic in the low byte of its hash. A collision evicts, so the size is fixed.
var likenesses [1 << 14]atomic.Uint64

// likenessOf returns the topic whose seeds a word resembles, if any.
func likenessOf(text *detect.Text, word []detect.Token) (topic Topics) {
	const topicBits = 0xff
	var hash uint64
	for _, token := range word {
		hash = detect.Mix(hash, token.Hash)
	}
	slot := &likenesses[hash>>8%uint64(len(likenesses))]
	if cached := slot.Load(); cached&^topicBits == hash&^topicBits {
		return Topics(cached & topicBits)
	}
	meaning, best := model.MeaningOf(word), float32(leastLikeness)
	for i := range families() {
		if likeness := meaning.Dot(&families()[i]); likeness > best {
			best, topic = likeness, seeds[i].topic
		}
	}
	if topic == 0 && len(word) == 1 && !model.Ordinary(word[0]) && endsMedically(text.String[word[0].Start:word[0].End]) {
		topic = Health
	}
	slot.Store(hash&^topicBits | uint64(topic))
	return topic
}

func endsMedically(word string) bool {
	const shortest = 8 // bytes, which leaves out Tacoma and Sonoma
	word = strings.ToLower(word)
	return len(word) >= shortest && slices.ContainsFunc(medicalEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// eachLikeness visits the words of a text that resemble a topic's.
func eachLikeness(text *detect.Text, visit func(Topics, phrase.Match)) {
	const longest, longestHan = 2000, 3 // tokens
	tokens := text.Tokens[:min(len(text.Tokens), longest)]
	try := func(from, to int) {
		if topic := likenessOf(text, tokens[from:to]); topic != 0 {
			visit(topic, phrase.Match{From: from, To: to, Start: int(tokens[from].Start), End: int(tokens[to-1].End)})
		}
	}
	for i, token := range tokens {
		if token.Kind == detect.Word && token.Length > shortestWord && !commonWords[token.Hash] {
			try(i, i+1)
		}
		for to := i + 2; token.Kind == detect.Han && to <= min(i+longestHan, len(tokens)) && tokens[to-1].Kind == detect.Han; to++ {
			try(i, to)
		}
	}
}
